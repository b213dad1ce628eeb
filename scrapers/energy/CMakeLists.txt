batchsight_library(energy host io model text absl::statusor fmt::fmt)
