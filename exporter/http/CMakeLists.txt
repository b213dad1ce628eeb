pkg_check_modules(libdeflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(libxcrypt REQUIRED IMPORTED_TARGET libxcrypt)
batchsight_library(http config civetweb OpenSSL::SSL PkgConfig::libdeflate PkgConfig::libxcrypt)
