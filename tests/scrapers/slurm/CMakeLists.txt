find_package(rapidcheck REQUIRED)
batchsight_tests(slurm_test slurm rapidcheck)
