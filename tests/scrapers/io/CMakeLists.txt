batchsight_tests(io_test io)
