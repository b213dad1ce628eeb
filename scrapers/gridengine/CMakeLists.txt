batchsight_library(gridengine source text absl::flat_hash_map simdjson::simdjson)
