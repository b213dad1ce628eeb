rule_files: [../rules/health.yml]
evaluation_interval: 1m

tests:
  - name: a scheduler that stops answering pages after five minutes, until it is back
    interval: 1m
    input_series:
      - series: batchsight_source_up{job="batchsight", instance="a:10341", source="jobs"}
        values: 1 0 0 0 0 0 0 1
      - series: batchsight_cluster_info{job="batchsight", instance="a:10341", cluster="hpc", scheduler="slurm"}
        values: 1x7
    promql_expr_test:
      - expr: hpc:source_up
        eval_time: 1m
        exp_samples:
          - labels: hpc:source_up{job="batchsight", instance="a:10341", source="jobs", cluster="hpc"}
            value: 0
    alert_rule_test:
      - {alertname: HpcSchedulerUnreachable, eval_time: 5m, exp_alerts: []}
      - alertname: HpcSchedulerUnreachable
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc}
            exp_annotations:
              summary: The scheduler does not answer.
              description: batchsight has been unable to list the jobs of hpc for 5 minutes. No job alert can start until it can.
              runbook: docs/runbooks.md#hpcschedulerunreachable
      - {alertname: HpcSchedulerUnreachable, eval_time: 7m, exp_alerts: []}

  - name: an exporter that never learnt its cluster's name still pages
    interval: 1m
    input_series:
      - series: batchsight_source_up{job="batchsight", instance="a:10341", source="jobs"}
        values: 0x5
      - series: batchsight_source_up{job="batchsight", instance="b:10341", source="jobs"}
        values: 1x5
    alert_rule_test:
      - alertname: HpcSchedulerUnreachable
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, instance: 'a:10341'}
            exp_annotations:
              summary: The scheduler does not answer.
              description: batchsight has been unable to list the jobs of the cluster behind a:10341 for 5 minutes. No job alert can start until it can.
              runbook: docs/runbooks.md#hpcschedulerunreachable

  - name: one of two exporters failing is a warning, not a page
    interval: 1m
    input_series:
      - series: batchsight_source_up{job="batchsight", instance="a:10341", source="jobs"}
        values: 0x15
      - series: batchsight_source_up{job="batchsight", instance="b:10341", source="jobs"}
        values: 1x15
      - series: batchsight_cluster_info{job="batchsight", instance="a:10341", cluster="hpc", scheduler="slurm"}
        values: 1x15
      - series: batchsight_cluster_info{job="batchsight", instance="b:10341", cluster="hpc", scheduler="slurm"}
        values: 1x15
    alert_rule_test:
      - {alertname: HpcSchedulerUnreachable, eval_time: 15m, exp_alerts: []}
      - {alertname: BatchsightSourceFailing, eval_time: 14m, exp_alerts: []}
      - alertname: BatchsightSourceFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job: batchsight, instance: 'a:10341', source: jobs}
            exp_annotations:
              summary: One of batchsight's sources keeps failing.
              description: The jobs source of batchsight at a:10341 has failed for 15 minutes. Its status page shows the error.
              runbook: docs/runbooks.md#batchsightsourcefailing

  - name: a failing side source does not page
    interval: 1m
    input_series:
      - series: batchsight_source_up{job="batchsight", instance="a:10341", source="fairshare"}
        values: 0x10
    alert_rule_test:
      - {alertname: HpcSchedulerUnreachable, eval_time: 10m, exp_alerts: []}

  - name: an exporter that stops answering pages after five minutes; other targets do not
    interval: 1m
    input_series:
      - series: up{job="batchsight", instance="a:10341"}
        values: 1 0x5
      - series: up{job="node", instance="a:9100"}
        values: 0x6
    alert_rule_test:
      - {alertname: BatchsightDown, eval_time: 5m, exp_alerts: []}
      - alertname: BatchsightDown
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical, job: batchsight, instance: 'a:10341'}
            exp_annotations:
              summary: Prometheus cannot scrape batchsight.
              description: batchsight at a:10341 has not answered for 5 minutes.
              runbook: docs/runbooks.md#batchsightdown

  - name: having no target at all pages too
    interval: 1m
    input_series:
      - series: up{job="node", instance="a:9100"}
        values: 1x5
    alert_rule_test:
      - alertname: BatchsightDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: batchsight}
            exp_annotations:
              summary: Prometheus cannot scrape batchsight.
              description: Prometheus has had no target in the scrape job batchsight for 5 minutes.
              runbook: docs/runbooks.md#batchsightdown
