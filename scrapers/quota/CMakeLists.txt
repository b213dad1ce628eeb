batchsight_library(quota source)
