batchsight_tests(ledger_test ledger)
