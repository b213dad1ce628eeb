batchsight_tests(host_test host)
