batchsight_tests(energy_test energy fmt::fmt)
