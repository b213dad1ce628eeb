rule_files: [../rules/jobs.yml]
evaluation_interval: 1m

tests:
  - name: an overrun pages once, however many exporters see it, and ends with the job
    interval: 1m
    input_series:
      - series: hpc_job_exception{job="batchsight", instance="a:10341", cluster="hpc", job_id="12_4", user="alice", queue="debug", exception="overrun"}
        values: _ _ 1 1 stale
      - series: hpc_job_exception{job="batchsight", instance="b:10341", cluster="hpc", job_id="12_4", user="alice", queue="debug", exception="overrun"}
        values: _ _ 1 1 stale
    promql_expr_test:
      - expr: hpc:job_exception
        eval_time: 2m
        exp_samples:
          - labels: hpc:job_exception{cluster="hpc", job_id="12_4", user="alice", queue="debug", exception="overrun"}
            value: 1
    alert_rule_test:
      - {alertname: HpcJobOverrun, eval_time: 1m, exp_alerts: []}
      - alertname: HpcJobOverrun
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc, job_id: '12_4', user: alice, queue: debug, exception: overrun}
            exp_annotations:
              summary: A job is running for longer than it may.
              description: Job 12_4 of alice in queue debug on hpc has run past its time limit or its queue's threshold.
              runbook: docs/runbooks.md#hpcjoboverrun
      - {alertname: HpcJobOverrun, eval_time: 4m, exp_alerts: []}

  - name: the page reads well when owner labels are dropped
    interval: 1m
    input_series:
      - series: hpc_job_exception{cluster="hpc", job_id="7", exception="overrun"}
        values: '1'
    alert_rule_test:
      - alertname: HpcJobOverrun
        eval_time: 0m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc, job_id: '7', exception: overrun}
            exp_annotations:
              summary: A job is running for longer than it may.
              description: Job 7 on hpc has run past its time limit or its queue's threshold.
              runbook: docs/runbooks.md#hpcjoboverrun

  - name: another exception is no overrun
    interval: 1m
    input_series:
      - series: hpc_job_exception{cluster="hpc", job_id="7", user="bob", exception="idle"}
        values: 1x10
    alert_rule_test:
      - {alertname: HpcJobOverrun, eval_time: 10m, exp_alerts: []}
