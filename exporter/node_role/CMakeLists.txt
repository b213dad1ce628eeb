batchsight_library(node_role cgroup energy gpu host io metrics model polling snapshot storage text
  absl::statusor fmt::fmt)
