batchsight_library(text model absl::strings absl::statusor absl::time fmt::fmt)
