batchsight_library(pipeline access accounting autoscaler autoscaling config labels ledger model polling
  prometheus_query snapshot source text tracking
  absl::cleanup absl::flat_hash_map fmt::fmt spdlog::spdlog)
