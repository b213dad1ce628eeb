rule_files: [../rules/exceptions.yml, ../rules/jobs.yml]
group_eval_order: [batchsight-exceptions, batchsight-jobs]
evaluation_interval: 1m

tests:
  - name: an overrun of a large job pages once, however many exporters see it, and ends with the job
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{cluster="hpc", instance="a"}
        values: 1x30
      - series: batchsight_verdicts_current{cluster="hpc", instance="a"}
        values: 1x30
      - series: batchsight_cluster_info{cluster="hpc", instance="b"}
        values: 1x30
      - series: batchsight_verdicts_current{cluster="hpc", instance="b"}
        values: 1x30
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="overrun", user="alice", queue="batch"}
        values: _ _ 1 1 stale
      - series: hpc_job_exception{cluster="hpc", instance="b", job_id="7", exception="overrun", user="alice", queue="batch"}
        values: _ _ 1 1 stale
      - series: hpc_job_critical_info{cluster="hpc", instance="a", job_id="7"}
        values: _ _ 1 1 stale
      - series: hpc_job_critical_info{cluster="hpc", instance="b", job_id="7"}
        values: _ _ 1 1 stale
    alert_rule_test:
      - {alertname: HpcJobOverrun, eval_time: 1m, exp_alerts: []}
      - alertname: HpcJobOverrun
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: overrun}
            exp_annotations:
              summary: A job is running for longer than it may.
              description: Job 7 of alice in queue batch on hpc has run past its time limit or its queue's threshold.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjoboverrun
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7
      - {alertname: HpcJobOverrun, eval_time: 4m, exp_alerts: []}

  - name: a small job's overrun is a warning, whatever its namesake on another cluster holds
    interval: 1m
    input_series:
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="overrun", user="alice", queue="batch"}
        values: 1x5
      - series: hpc_job_critical_info{cluster="other", instance="c", job_id="7"}
        values: 1x5
    alert_rule_test:
      - alertname: HpcJobOverrun
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: overrun}
            exp_annotations:
              summary: A job is running for longer than it may.
              description: Job 7 of alice in queue batch on hpc has run past its time limit or its queue's threshold.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjoboverrun
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7

  - name: the page reads well when owner labels are dropped
    interval: 1m
    input_series:
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="overrun"}
        values: 1x200
    alert_rule_test:
      - alertname: HpcJobOverrun
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '7', exception: overrun}
            exp_annotations:
              summary: A job is running for longer than it may.
              description: Job 7 on hpc has run past its time limit or its queue's threshold.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjoboverrun
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7

  - name: the page gives the job's name, size, nodes and time, and the site's links
    interval: 1m
    input_series:
      - {series: 'hpc_job_exception{cluster="hpc", job_id="7", exception="idle", user="alice"}', values: 1x5}
      - series: 'hpc_job_exception_seconds{cluster="hpc", job_id="7", exception="idle", name="md\n{{ run }}", size="8 CPUs, 32 GiB", nodes="n1, n2"}'
        values: 7200x5
      - {series: 'hpc_job_blocked_jobs{cluster="hpc", job_id="7"}', values: 12x5}
      - {series: 'hpc_job_exception_seconds{cluster="other", job_id="7", exception="idle", name="no"}', values: 1x5}
      - {series: 'batchsight_links_info{cluster="hpc", pages="https://hpc.example.org", grafana="https://g.example.org"}', values: 1x5}
    alert_rule_test:
      - alertname: HpcJobIdle
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '7', user: alice, exception: idle}
            exp_annotations:
              summary: A running job is doing no work.
              description: >-
                Job 7 of alice on hpc has used next to no CPU time for its whole idle window. Its name is "md\n{{ run }}".
                It holds 8 CPUs, 32 GiB. It runs on n1, n2. This has lasted for at least 2h 0m 0s.
                Pending jobs that need what it holds: 12.
              runbook_url: https://hpc.example.org/runbooks#hpcjobidle
              dashboard_url: https://g.example.org/d/batchsight-job?var-cluster=hpc&var-job_id=7

  - name: a small idle job is a warning
    interval: 1m
    input_series:
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle", user="alice", queue="batch"}
        values: _ 1 1
      - series: hpc_job_exception{cluster="hpc", instance="b", job_id="7", exception="idle", user="alice", queue="batch"}
        values: _ 1 1
    alert_rule_test:
      - {alertname: HpcJobIdle, eval_time: 0m, exp_alerts: []}
      - alertname: HpcJobIdle
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: idle}
            exp_annotations:
              summary: A running job is doing no work.
              description: Job 7 of alice in queue batch on hpc has used next to no CPU time for its whole idle window.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjobidle
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7

  - name: one idle GPU warns
    interval: 1m
    input_series:
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle_gpu", user="alice", queue="batch"}
        values: _ 1 1
      - series: hpc_job_idle_gpus{cluster="hpc", instance="a", job_id="7"}
        values: _ 1 1
      - series: hpc_job_idle_gpus{cluster="hpc", instance="b", job_id="7"}
        values: _ 1 1
    alert_rule_test:
      - {alertname: HpcJobGpuIdle, eval_time: 0m, exp_alerts: []}
      - alertname: HpcJobGpuIdle
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: idle_gpu}
            exp_annotations:
              summary: A job holds a GPU that it does not use.
              description: Job 7 of alice in queue batch on hpc has left 1 of its GPUs unused.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjobgpuidle
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7

  - name: a job that uses neither its CPU nor its GPU pages once
    interval: 1m
    input_series:
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle", user="alice", queue="batch"}
        values: 1x2
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle_gpu", user="alice", queue="batch"}
        values: 1x2
      - series: hpc_job_idle_gpus{cluster="hpc", instance="a", job_id="7"}
        values: 1x2
      - series: hpc_job_critical_info{cluster="hpc", instance="a", job_id="7"}
        values: 1x2
    alert_rule_test:
      - alertname: HpcJobIdle
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: idle}
            exp_annotations:
              summary: A running job is doing no work.
              description: Job 7 of alice in queue batch on hpc has used next to no CPU time for its whole idle window.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjobidle
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7
      - {alertname: HpcJobGpuIdle, eval_time: 1m, exp_alerts: []}

  - name: a stuck job
    interval: 1m
    input_series:
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="stuck", user="alice", queue="batch"}
        values: _ 1 1
      - series: hpc_job_exception{cluster="hpc", instance="b", job_id="7", exception="stuck", user="alice", queue="batch"}
        values: _ 1 1
    alert_rule_test:
      - {alertname: HpcJobStuck, eval_time: 0m, exp_alerts: []}
      - alertname: HpcJobStuck
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: stuck}
            exp_annotations:
              summary: The scheduler cannot finish with a job.
              description: Job 7 of alice in queue batch on hpc is stuck in ending, or on a host that does not answer.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjobstuck
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7

  - name: a burst of underruns is not doubled by a second exporter
    interval: 1m
    input_series:
      - series: hpc_underrun_jobs_total{cluster="hpc", instance="a", user="alice", queue="batch"}
        values: 0x19 0+2x40
      - series: hpc_underrun_jobs_total{cluster="hpc", instance="b", user="alice", queue="batch"}
        values: 0x19 0+2x40
    alert_rule_test:
      - {alertname: HpcUnderrunBurst, eval_time: 25m, exp_alerts: []}
      - alertname: HpcUnderrunBurst
        eval_time: 45m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, user: alice, queue: batch}
            exp_annotations:
              summary: Many jobs fail as soon as they start.
              description: About 30 jobs of alice in queue batch on hpc have failed early in the last 15 minutes.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcunderrunburst
              dashboard_url: http://127.0.0.1:3000/d/batchsight-jobs?var-cluster=hpc&var-queue=batch&var-user=alice
