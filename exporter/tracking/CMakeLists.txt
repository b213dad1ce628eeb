batchsight_library(tracking accounting energy_split ledger model text
  absl::flat_hash_map absl::flat_hash_set fmt::fmt PkgConfig::re2)
