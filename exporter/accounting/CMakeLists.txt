find_package(ZLIB REQUIRED)
batchsight_library(accounting energy_split io labels ledger model source text
  absl::flat_hash_map absl::inlined_vector absl::time fmt::fmt ZLIB::ZLIB)
