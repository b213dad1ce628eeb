find_package(CLI11 REQUIRED)
batchsight_library(app access accounting api cluster config console digest exposition gpu host
  html_report http io ledger mail metrics model node_role output polling push report snapshot source text
  tracking web
  absl::status absl::strings CLI11::CLI11 fmt::fmt PkgConfig::re2 spdlog::spdlog Threads::Threads)

add_executable(batchsight main.cc)
target_link_libraries(batchsight PRIVATE app)
set_target_properties(batchsight PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_custom_command(TARGET batchsight POST_BUILD COMMAND batchsight --man-page > ${PROJECT_BINARY_DIR}/batchsight.1
                   BYPRODUCTS ${PROJECT_BINARY_DIR}/batchsight.1)
