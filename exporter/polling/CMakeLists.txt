batchsight_library(polling config source)
