batchsight_library(energy_split ledger model text
  absl::flat_hash_map fmt::fmt PkgConfig::re2)
