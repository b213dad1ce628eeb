rule_files: [../rules/cloud.yml]
group_eval_order: [batchsight-cloud]
evaluation_interval: 1m

tests:
  - name: starts that keep failing
    interval: 1m
    input_series:
      - series: hpc_autoscaler_events_total{cluster="hpc", instance="a", node_class="spot", event="start_failed"}
        values: 0x70 1+0x10 4+0x30
      - series: hpc_autoscaler_events_total{cluster="hpc", instance="b", node_class="spot", event="start_failed"}
        values: 0x70 1+0x10 4+0x30
      - series: hpc_autoscaler_events_total{cluster="hpc", instance="a", node_class="spot", event="ready"}
        values: 0+0x200
      - series: hpc_autoscaler_events_total{cluster="hpc", instance="b", node_class="spot", event="ready"}
        values: 0+0x200
    alert_rule_test:
      - {alertname: HpcCloudStartsFailing, eval_time: 80m, exp_alerts: []}
      - alertname: HpcCloudStartsFailing
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, node_class: spot}
            exp_annotations:
              summary: Cloud nodes fail to start.
              description: About 4 nodes of the class spot on hpc have failed to start in the last hour, and no more than that have come up.
              runbook_url: http://127.0.0.1:10341/runbooks#hpccloudstartsfailing
              dashboard_url: http://127.0.0.1:3000/d/batchsight-autoscaler?var-cluster=hpc&var-node_class=spot

  - name: a few failures among many starts
    interval: 1m
    input_series:
      - series: hpc_autoscaler_events_total{cluster="hpc", instance="a", node_class="spot", event="start_failed"}
        values: 0x70 4+0x30
      - series: hpc_autoscaler_events_total{cluster="hpc", instance="b", node_class="spot", event="start_failed"}
        values: 0x70 4+0x30
      - series: hpc_autoscaler_events_total{cluster="hpc", instance="a", node_class="spot", event="ready"}
        values: 0+1x200
      - series: hpc_autoscaler_events_total{cluster="hpc", instance="b", node_class="spot", event="ready"}
        values: 0+1x200
    alert_rule_test:
      - {alertname: HpcCloudStartsFailing, eval_time: 90m, exp_alerts: []}

  - name: idle nodes, not those that are off
    interval: 1m
    input_series:
      - series: hpc_autoscaler_node_since_timestamp_seconds{cluster="hpc", instance="a", node="c1", node_class="spot", activity="idle"}
        values: 0+0x200
      - series: hpc_autoscaler_node_since_timestamp_seconds{cluster="hpc", instance="b", node="c1", node_class="spot", activity="idle"}
        values: 0+0x200
      - series: hpc_autoscaler_node_since_timestamp_seconds{cluster="hpc", instance="a", node="c2", node_class="spot", activity="off"}
        values: 0+0x200
    alert_rule_test:
      - {alertname: HpcCloudNodesIdle, eval_time: 60m, exp_alerts: []}
      - alertname: HpcCloudNodesIdle
        eval_time: 61m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, node_class: spot}
            exp_annotations:
              summary: Cloud nodes are on with nothing to do.
              description: 1 of the spot nodes on hpc had no job for over an hour.
              runbook_url: http://127.0.0.1:10341/runbooks#hpccloudnodesidle
              dashboard_url: http://127.0.0.1:3000/d/batchsight-autoscaler?var-cluster=hpc&var-node_class=spot
