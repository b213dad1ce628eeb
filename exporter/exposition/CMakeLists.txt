pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
batchsight_library(exposition metrics PkgConfig::prometheus)
