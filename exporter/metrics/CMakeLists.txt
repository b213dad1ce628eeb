batchsight_library(metrics accounting autoscaling energy_split labels ledger model output snapshot text tracking
  absl::flat_hash_map absl::flat_hash_set fmt::fmt PkgConfig::re2)

add_executable(metrics_reference EXCLUDE_FROM_ALL reference_main.cc)
target_link_libraries(metrics_reference PRIVATE metrics)
add_custom_target(metrics-doc COMMAND metrics_reference > ${PROJECT_SOURCE_DIR}/docs/metrics.md)
