rule_files: [../rules/exceptions.yml, ../rules/jobs.yml]
group_eval_order: [batchsight-exceptions, batchsight-jobs]
evaluation_interval: 1m

tests:
  - name: two exporters give one series of each verdict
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
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="low_efficiency", user="alice", queue="batch"}
        values: 1x2
      - series: hpc_job_exception{cluster="hpc", instance="b", job_id="7", exception="low_efficiency", user="alice", queue="batch"}
        values: 1x2
    promql_expr_test:
      - expr: hpc:job_exception
        eval_time: 1m
        exp_samples:
          - {labels: 'hpc:job_exception{cluster="hpc", job_id="7", exception="low_efficiency", user="alice", queue="batch"}', value: 1}

  - name: alerts hold, at their severity, for up to 15 minutes after the exporter has gone
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{cluster="hpc", instance="a"}
        values: 1x5 stale
      - series: batchsight_verdicts_current{cluster="hpc", instance="a"}
        values: 1x5 stale
      - series: batchsight_cluster_info{cluster="other", instance="c"}
        values: 1x30
      - series: batchsight_verdicts_current{cluster="other", instance="c"}
        values: 1x30
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle", user="alice", queue="batch"}
        values: 1x5 stale
      - series: hpc_job_critical_info{cluster="hpc", instance="a", job_id="7"}
        values: 1x5 stale
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="8", exception="overrun", user="alice", queue="batch"}
        values: 1x5 stale
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="9", exception="idle_gpu", user="alice", queue="batch"}
        values: 1x5 stale
      - series: hpc_job_idle_gpus{cluster="hpc", instance="a", job_id="9"}
        values: 1x5 stale
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="10", exception="stuck", user="alice", queue="batch"}
        values: 1x5 stale
    alert_rule_test:
      - alertname: HpcJobGpuIdle
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '9', user: alice, queue: batch, exception: idle_gpu}
            exp_annotations:
              summary: A job holds a GPU that it does not use.
              description: Job 9 of alice in queue batch on hpc has left 1 of its GPUs unused.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjobgpuidle
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=9
    promql_expr_test:
      - expr: count by (alertname, severity) (ALERTS)
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="HpcJobIdle", severity="critical"}', value: 1}
          - {labels: '{alertname="HpcJobOverrun", severity="warning"}', value: 1}
          - {labels: '{alertname="HpcJobGpuIdle", severity="warning"}', value: 1}
          - {labels: '{alertname="HpcJobStuck", severity="warning"}', value: 1}
      - expr: count by (alertname, severity) (ALERTS)
        eval_time: 18m
        exp_samples:
          - {labels: '{alertname="HpcJobIdle", severity="critical"}', value: 1}
          - {labels: '{alertname="HpcJobOverrun", severity="warning"}', value: 1}
          - {labels: '{alertname="HpcJobGpuIdle", severity="warning"}', value: 1}
          - {labels: '{alertname="HpcJobStuck", severity="warning"}', value: 1}
      - {expr: 'count by (alertname, severity) (ALERTS)', eval_time: 20m, exp_samples: []}

  - name: an alert stands through three minutes without the exporter
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{cluster="hpc", instance="a"}
        values: 1x5 stale _ _ 1x5
      - series: batchsight_verdicts_current{cluster="hpc", instance="a"}
        values: 1x5 stale _ _ 1x5
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle", user="alice", queue="batch"}
        values: 1x5 stale _ _ 1x5
      - series: hpc_job_critical_info{cluster="hpc", instance="a", job_id="7"}
        values: 1x5 stale _ _ 1x5
    promql_expr_test:
      - expr: count_over_time(ALERTS{severity="critical"}[11m30s])
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="HpcJobIdle", alertstate="firing", severity="critical", cluster="hpc", job_id="7", exception="idle", user="alice", queue="batch"}', value: 12}
      - {expr: 'count_over_time(ALERTS{severity="warning"}[12m])', eval_time: 12m, exp_samples: []}

  - name: a verdict stands through a restart, until the exporter has judged again
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{cluster="hpc", instance="a"}
        values: 1x5 stale 1x9
      - series: batchsight_verdicts_current{cluster="hpc", instance="a"}
        values: 1x5 stale 0 0 0 1x6
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle", user="alice", queue="batch"}
        values: 1x5 stale
      - series: hpc_job_critical_info{cluster="hpc", instance="a", job_id="7"}
        values: 1x5 stale
    alert_rule_test:
      - alertname: HpcJobIdle
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: idle}
            exp_annotations:
              summary: A running job is doing no work.
              description: Job 7 of alice in queue batch on hpc has used next to no CPU time for its whole idle window.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjobidle
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7
      - {alertname: HpcJobIdle, eval_time: 10m, exp_alerts: []}

  - name: a verdict that had ended, or a severity that had fallen, does not come back
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{cluster="hpc", instance="a"}
        values: 1x5 stale
      - series: batchsight_verdicts_current{cluster="hpc", instance="a"}
        values: 1x5 stale
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle", user="alice", queue="batch"}
        values: 1x4 stale
      - series: hpc_job_critical_info{cluster="hpc", instance="a", job_id="7"}
        values: 1x4 stale
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="8", exception="idle", user="alice", queue="batch"}
        values: 1x5 stale
      - series: hpc_job_critical_info{cluster="hpc", instance="a", job_id="8"}
        values: 1x4 stale
    alert_rule_test:
      - alertname: HpcJobIdle
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '8', user: alice, queue: batch, exception: idle}
            exp_annotations:
              summary: A running job is doing no work.
              description: Job 8 of alice in queue batch on hpc has used next to no CPU time for its whole idle window.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjobidle
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=8
    promql_expr_test:
      - expr: group by (job_id) (hpc:job_exception)
        eval_time: 5m
        exp_samples:
          - {labels: '{job_id="8"}', value: 1}
      - expr: group by (job_id) (hpc:job_exception)
        eval_time: 18m
        exp_samples:
          - {labels: '{job_id="8"}', value: 1}
      - {expr: 'group by (job_id) (hpc:job_exception)', eval_time: 20m, exp_samples: []}

  - name: nothing is held while another exporter of the cluster is current
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{cluster="hpc", instance="a"}
        values: 1x5 stale
      - series: batchsight_verdicts_current{cluster="hpc", instance="a"}
        values: 1x5 stale
      - series: batchsight_cluster_info{cluster="hpc", instance="b"}
        values: 1x30
      - series: batchsight_verdicts_current{cluster="hpc", instance="b"}
        values: 1x30
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="idle", user="alice", queue="batch"}
        values: 1x5 stale
    alert_rule_test:
      - alertname: HpcJobIdle
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: idle}
            exp_annotations:
              summary: A running job is doing no work.
              description: Job 7 of alice in queue batch on hpc has used next to no CPU time for its whole idle window.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjobidle
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7
      - {alertname: HpcJobIdle, eval_time: 6m, exp_alerts: []}

  - name: an exporter that is never current still raises and ends alerts
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{cluster="hpc", instance="a"}
        values: 1x9
      - series: batchsight_verdicts_current{cluster="hpc", instance="a"}
        values: 0x9
      - series: hpc_job_exception{cluster="hpc", instance="a", job_id="7", exception="overrun", user="alice", queue="batch"}
        values: 1x5 stale
    alert_rule_test:
      - alertname: HpcJobOverrun
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job_id: '7', user: alice, queue: batch, exception: overrun}
            exp_annotations:
              summary: A job is running for longer than it may.
              description: Job 7 of alice in queue batch on hpc has run past its time limit or its queue's threshold.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcjoboverrun
              dashboard_url: http://127.0.0.1:3000/d/batchsight-job?var-cluster=hpc&var-job_id=7
      - {alertname: HpcJobOverrun, eval_time: 6m, exp_alerts: []}

  - name: wasted GPU time is not doubled by a second exporter, and does not fall when one misses a scrape
    interval: 1m
    input_series:
      - series: hpc_wasted_gpu_seconds_total{cluster="hpc", instance="a", user="alice", queue="batch"}
        values: 600 660 stale 780
      - series: hpc_wasted_gpu_seconds_total{cluster="hpc", instance="b", user="alice", queue="batch"}
        values: 0+60x3
    promql_expr_test:
      - expr: hpc:wasted_gpu_seconds_total
        eval_time: 2m
        exp_samples:
          - {labels: 'hpc:wasted_gpu_seconds_total{cluster="hpc", user="alice", queue="batch"}', value: 660}
      - expr: hpc:wasted_gpu_seconds_total
        eval_time: 3m
        exp_samples:
          - {labels: 'hpc:wasted_gpu_seconds_total{cluster="hpc", user="alice", queue="batch"}', value: 780}
