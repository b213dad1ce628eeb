batchsight_tests(storage_test storage fmt::fmt)
