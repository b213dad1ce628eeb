find_package(SQLite3 REQUIRED)
batchsight_library(ledger model io absl::flat_hash_map absl::flat_hash_set SQLite::SQLite3)
