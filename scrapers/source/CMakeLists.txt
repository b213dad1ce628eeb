batchsight_library(source io model)
