# The other tests are in tests/e2e/.
if(BATCHSIGHT_FUZZ)
  batchsight_tests(gpu_test gpu)
endif()
