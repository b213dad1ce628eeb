batchsight_library(report metrics)
