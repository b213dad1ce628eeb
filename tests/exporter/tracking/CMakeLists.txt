batchsight_tests(tracking_test accounting energy_split ledger tracking PkgConfig::re2)
