batchsight_library(autoscaling ledger autoscaler PkgConfig::re2)
