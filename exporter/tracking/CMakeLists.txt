batchsight_library(tracking usage PkgConfig::re2)
