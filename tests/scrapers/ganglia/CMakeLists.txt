# The other tests are in tests/e2e/.
if(BATCHSIGHT_FUZZ)
  batchsight_tests(ganglia_test ganglia)
endif()
