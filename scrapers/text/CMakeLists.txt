batchsight_library(text model absl::strings absl::statusor absl::time fmt::fmt PkgConfig::utf8proc)
