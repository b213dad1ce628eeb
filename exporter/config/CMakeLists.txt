batchsight_library(config metrics io OpenSSL::SSL)
