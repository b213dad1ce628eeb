batchsight_library(model)
