batchsight_tests(config_test config)
