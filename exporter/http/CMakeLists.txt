find_library(CIVETWEB civetweb REQUIRED)
pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
batchsight_library(http metrics ${CIVETWEB} PkgConfig::libdeflate)
