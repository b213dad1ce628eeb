batchsight_library(config metrics io)
