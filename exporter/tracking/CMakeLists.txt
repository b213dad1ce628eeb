batchsight_library(tracking model)
