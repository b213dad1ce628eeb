batchsight_library(storage host io model text absl::statusor fmt::fmt)
