batchsight_library(test_support source GTest::gmock)
