batchsight_library(pbs source text pugixml::pugixml absl::flat_hash_map absl::flat_hash_set)
