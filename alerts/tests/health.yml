rule_files: [../rules/dashboards.yml, ../rules/health.yml]
evaluation_interval: 1m

tests:
  - name: a scheduler that stops answering pages after five minutes, until it is back
    interval: 1m
    input_series:
      - series: batchsight_source_up{cluster="hpc", job="batchsight", instance="a:10341", source="jobs"}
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
              runbook_url: http://127.0.0.1:10341/runbooks#hpcschedulerunreachable
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=hpc
      - {alertname: HpcSchedulerUnreachable, eval_time: 7m, exp_alerts: []}

  - name: that page holds through failed scrapes
    interval: 1m
    input_series:
      - series: batchsight_source_up{cluster="hpc", job="batchsight", instance="a:10341", source="jobs"}
        values: 0x6 stale _ _ 0x4 1x4
      - series: batchsight_cluster_info{job="batchsight", instance="a:10341", cluster="hpc", scheduler="slurm"}
        values: 1x6 stale _ _ 1x9
    promql_expr_test:
      # Minutes 5 to 14.
      - expr: sum(count_over_time(ALERTS{alertname="HpcSchedulerUnreachable", alertstate="firing"}[1h]))
        eval_time: 19m
        exp_samples: [{labels: '{}', value: 10}]

  - name: an exporter that takes four minutes to reach its scheduler pages nobody
    interval: 1m
    input_series:
      - series: batchsight_source_up{job="batchsight", instance="a:10341", source="jobs"}
        values: 0x3 stale
      - series: batchsight_source_up{cluster="hpc", job="batchsight", instance="a:10341", source="jobs"}
        values: _x4 1x10
      - series: batchsight_cluster_info{job="batchsight", instance="a:10341", cluster="hpc", scheduler="slurm"}
        values: _x4 1x10
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="HpcSchedulerUnreachable", alertstate="firing"}[1h])
        eval_time: 14m
        exp_samples: []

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
              runbook_url: http://127.0.0.1:10341/runbooks#hpcschedulerunreachable
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health

  - name: one of two exporters failing is a warning, not a page
    interval: 1m
    input_series:
      - series: batchsight_source_up{cluster="hpc", job="batchsight", instance="a:10341", source="jobs"}
        values: 0x15
      - series: batchsight_source_up{cluster="hpc", job="batchsight", instance="b:10341", source="jobs"}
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
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightsourcefailing
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=hpc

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
              description: batchsight at a:10341 has not answered for 5 minutes. The error is on Prometheus's Targets page, or at the end of the exporter's log.
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightdown
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health

  - name: of two Helm releases, the one whose pod has gone pages, with the links that it last gave
    interval: 1m
    input_series:
      - {series: 'up{job="batchsight", instance="a.svc:10341"}', values: 1x9 stale}
      - {series: 'batchsight_cluster_info{job="batchsight", instance="a.svc:10341", cluster="a"}', values: 1x9 stale}
      - series: batchsight_links_info{cluster="a", pages="https://a.example.org/hpc", grafana="https://grafana.example.org"}
        values: 1x9 stale
      - {series: 'up{job="batchsight", instance="b.svc:10341"}', values: 1x90}
      - {series: 'batchsight_cluster_info{job="batchsight", instance="b.svc:10341", cluster="b"}', values: 1x90}
      - {series: 'batchsight_links_info{cluster="b", pages="https://b.example.org"}', values: 1x90}
    alert_rule_test:
      - {alertname: BatchsightDown, eval_time: 14m, exp_alerts: []}
      - alertname: BatchsightDown
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: critical, job: batchsight, instance: 'a.svc:10341', cluster: a}
            exp_annotations:
              summary: Prometheus cannot scrape batchsight.
              description: >-
                batchsight at a.svc:10341, for a, has not answered for 5 minutes. The error is on Prometheus's
                Targets page, or at the end of the exporter's log.
              runbook_url: https://a.example.org/hpc/runbooks#batchsightdown
              dashboard_url: https://grafana.example.org/d/batchsight-health?var-cluster=a

  - name: an exporter that has moved, or a cluster that was renamed, pages nobody
    interval: 1m
    input_series:
      - {series: 'up{job="batchsight", instance="old"}', values: 1x9 stale}
      - {series: 'batchsight_cluster_info{job="batchsight", instance="old", cluster="moved"}', values: 1x9 stale}
      - {series: 'up{job="batchsight", instance="new"}', values: _x11 1x30}
      - {series: 'batchsight_cluster_info{job="batchsight", instance="new", cluster="moved"}', values: _x11 1x30}
      - {series: 'up{job="batchsight", instance="same"}', values: 1x40}
      - {series: 'batchsight_cluster_info{job="batchsight", instance="same", cluster="before"}', values: 1x9 stale}
      - {series: 'batchsight_cluster_info{job="batchsight", instance="same", cluster="after"}', values: _x10 1x30}
    alert_rule_test:
      - {alertname: BatchsightDown, eval_time: 30m, exp_alerts: []}

  - name: a cluster label that is not the exporter's own
    interval: 1m
    input_series:
      - {series: 'batchsight_cluster_info{instance="a", cluster="k8s", cluster_name="hpc"}', values: 1x20}
      - {series: 'batchsight_cluster_info{instance="b", cluster="lab", cluster_name="lab"}', values: 1x20}
    alert_rule_test:
      - {alertname: BatchsightClusterLabelReplaced, eval_time: 9m, exp_alerts: []}
      - alertname: BatchsightClusterLabelReplaced
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: k8s, cluster_name: hpc}
            exp_annotations:
              summary: Another cluster label has replaced batchsight's.
              description: >-
                The series of hpc have cluster="k8s". They no longer match those of the nodes, and may be mixed with
                another cluster's.
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightclusterlabelreplaced
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=k8s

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
              description: Prometheus has had no target in the scrape job batchsight for 5 minutes. The error is on Prometheus's Targets page, or at the end of the exporter's log.
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightdown
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health

  - name: a page of totals, unless the scheduler is down
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{job="batchsight", instance="a", cluster="hpc"}
        values: 1x30
      - series: batchsight_source_up{cluster="hpc", job="batchsight", instance="a", source="jobs"}
        values: 0x14 1x20
      - series: batchsight_access_restricted{cluster="hpc", job="batchsight", instance="a"}
        values: 1x35
      - series: batchsight_source_up{job="batchsight", instance="whole", source="jobs"}
        values: 1x30
      - series: hpc_workload_jobs{job="batchsight", instance="a", cluster="hpc", state="running"}
        values: 5x30
      - series: hpc_workload_jobs{job="batchsight", instance="whole", cluster="open", state="running"}
        values: 5x30
    promql_expr_test:
      - expr: hpc:cluster_job_starts_per_second
        eval_time: 27m
        exp_samples: [{labels: 'hpc:cluster_job_starts_per_second{cluster="open"}', value: 0}]
    alert_rule_test:
      - {alertname: BatchsightAccessRestricted, eval_time: 29m, exp_alerts: []}
      - alertname: BatchsightAccessRestricted
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job: batchsight, instance: a}
            exp_annotations:
              summary: Prometheus gets only totals from batchsight.
              description: >-
                batchsight at a shows jobs, owners and nodes only to callers with a password or a client
                certificate. Until Prometheus has one, no alert on those can fire.
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightaccessrestricted
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=hpc

  - name: a source that is no longer polled
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{job="batchsight", instance="a", cluster="hpc"}
        values: 1x200
      - series: batchsight_source_up{cluster="hpc", job="batchsight", instance="a", source="jobs"}
        values: 1x200
      - series: batchsight_source_interval_seconds{cluster="hpc", job="batchsight", instance="a", source="jobs"}
        values: 30+0x200
      - series: batchsight_source_last_success_timestamp_seconds{cluster="hpc", job="batchsight", instance="a", source="jobs"}
        values: 0+60x30 1800+0x60
    alert_rule_test:
      - {alertname: BatchsightDataStale, eval_time: 40m, exp_alerts: []}
      - alertname: BatchsightDataStale
        eval_time: 50m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, job: batchsight, instance: a, source: jobs}
            exp_annotations:
              summary: batchsight serves old data.
              description: The jobs source of batchsight at a reports no error, but was last read 20m 0s ago.
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightdatastale
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=hpc

  - name: accounting that does not catch up
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{job="batchsight", instance="a", cluster="hpc"}
        values: 1x200
      - series: batchsight_ledger_progress_ratio{cluster="hpc", job="batchsight", instance="a"}
        values: 0.5+0x70 1x30
    alert_rule_test:
      - alertname: HpcAccountingBehind
        eval_time: 60m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc}
            exp_annotations:
              summary: Accounting is behind.
              description: Finished jobs of hpc have been waiting to be counted for an hour.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcaccountingbehind
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=hpc
      - {alertname: HpcAccountingBehind, eval_time: 75m, exp_alerts: []}

  - name: a series limit
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{job="batchsight", instance="a", cluster="hpc"}
        values: 1x200
      - series: batchsight_budget_omitted{cluster="hpc", job="batchsight", instance="a", budget="jobs"}
        values: 0x70 12+0x100
      - series: batchsight_budget_omitted{cluster="hpc", job="batchsight", instance="a", budget="owners"}
        values: 0+0x200
    alert_rule_test:
      - {alertname: BatchsightSeriesBudgetReached, eval_time: 70m, exp_alerts: []}
      - alertname: BatchsightSeriesBudgetReached
        eval_time: 140m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, budget: jobs}
            exp_annotations:
              summary: Some jobs or owners have no series of their own.
              description: 12 jobs of hpc are past --metrics.max-jobs.
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightseriesbudgetreached
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=hpc

  - name: node evidence that no exporter of its cluster reads
    interval: 1m
    input_series:
      - series: batchsight_cluster_info{cluster="no-flag", instance="a"}
        values: 1x20
      - series: hpc_job_node_cpu_used_seconds_total{cluster="no-flag", instance="n1", node="n1", job_id="7"}
        values: 0+60x20
      - series: batchsight_cluster_info{cluster="no-match", instance="b"}
        values: 1x20
      - series: batchsight_evidence_nodes{cluster="no-match", instance="b"}
        values: 0x20
      - series: DCGM_FI_DEV_GPU_UTIL{cluster="no-match", instance="n1", node="n1", gpu="0"}
        values: 0x20
      - series: batchsight_cluster_info{cluster="read", instance="c"}
        values: 1x20
      - series: batchsight_cluster_info{cluster="read", instance="d"}
        values: 1x20
      - series: batchsight_evidence_nodes{cluster="read", instance="d"}
        values: 1x20
      - series: hpc_job_node_cpu_used_seconds_total{cluster="read", instance="n1", node="n1", job_id="7"}
        values: 0+60x20
      - series: batchsight_cluster_info{cluster="no-nodes", instance="e"}
        values: 1x20
      - series: hpc_job_node_cpu_used_seconds_total{cluster="no-exporter", instance="n1", node="n1", job_id="7"}
        values: 0+60x20
    alert_rule_test:
      - {alertname: BatchsightNodeEvidenceUnread, eval_time: 14m, exp_alerts: []}
      - alertname: BatchsightNodeEvidenceUnread
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: no-flag}
            exp_annotations:
              summary: batchsight does not read what the nodes measure.
              description: Prometheus has job or GPU series from the nodes of no-flag, but no exporter of that cluster reads them. Check its --prometheus.url.
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightnodeevidenceunread
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=no-flag
          - exp_labels: {severity: warning, cluster: no-match}
            exp_annotations:
              summary: batchsight does not read what the nodes measure.
              description: Prometheus has job or GPU series from the nodes of no-match, but no exporter of that cluster reads them. Check its --prometheus.url.
              runbook_url: http://127.0.0.1:10341/runbooks#batchsightnodeevidenceunread
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=no-match
