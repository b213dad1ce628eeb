batchsight_library(tracking usage absl::node_hash_map PkgConfig::re2)
