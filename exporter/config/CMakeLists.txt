batchsight_library(config access accounting autoscaling energy_split io labels mail metrics model polling quota
  source text tracking
  absl::status absl::statusor absl::strings absl::time fmt::fmt OpenSSL::SSL PkgConfig::re2
  spdlog::spdlog yaml-cpp)
