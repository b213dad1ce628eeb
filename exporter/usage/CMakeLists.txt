batchsight_library(usage ledger source)
