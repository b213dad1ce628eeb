batchsight_library(lsf source text simdjson::simdjson absl::flat_hash_map absl::flat_hash_set)
