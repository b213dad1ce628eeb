# The tests of the vendors' tools are in tests/e2e/.
batchsight_tests(gpu_test gpu)

# Those tests load this in place of NVIDIA's library.
add_library(fake_nvml SHARED fake_nvml.cc)
set_target_properties(fake_nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake-nvml)
