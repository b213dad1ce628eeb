batchsight_tests(cgroup_test cgroup)
