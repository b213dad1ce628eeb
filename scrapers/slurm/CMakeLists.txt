batchsight_library(slurm source text absl::flat_hash_map absl::flat_hash_set)
