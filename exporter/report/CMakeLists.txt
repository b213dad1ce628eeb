batchsight_library(report accounting energy_split exposition labels ledger metrics model output text tracking
  absl::flat_hash_map absl::status absl::strings absl::time fmt::fmt)
