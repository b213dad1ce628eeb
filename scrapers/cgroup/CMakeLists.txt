batchsight_library(cgroup host PkgConfig::re2)
