if(BATCHSIGHT_FUZZ)
  return()
endif()

find_package(CLI11 REQUIRED)

# It links none of the product, so that a mistake there cannot cancel itself out in a test.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(batchsight-sim ${sources})
target_include_directories(batchsight-sim PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(batchsight-sim PRIVATE absl::strings absl::time CLI11::CLI11 fmt::fmt)
set_target_properties(batchsight-sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
