batchsight_library(mail io output text
  absl::cleanup absl::strings absl::time fmt::fmt PkgConfig::re2)
target_link_libraries(mail PRIVATE CURL::libcurl)
