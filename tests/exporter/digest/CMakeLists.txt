batchsight_tests(digest_test digest mail)
