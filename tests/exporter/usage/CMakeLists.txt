batchsight_tests(usage_test usage)
