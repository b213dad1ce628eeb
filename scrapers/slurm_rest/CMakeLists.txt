batchsight_library(slurm_rest slurm simdjson::simdjson)
