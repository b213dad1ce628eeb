batchsight_library(output model text
  absl::time absl::statusor fmt::fmt mustache nlohmann_json::nlohmann_json PkgConfig::utf8proc spdlog::spdlog)
