batchsight_library(host io source text)
