# Each figure is taken with `max`, so that two exporters of a cluster never double it.
groups:
  - name: batchsight-cloud
    rules:
      - alert: HpcCloudStartsFailing
        expr: |
          round(max by (cluster, node_class) (increase(hpc_autoscaler_events_total{event="start_failed"}[1h]))) >= 3
          >= round(max by (cluster, node_class) (increase(hpc_autoscaler_events_total{event="ready"}[1h])))
        labels:
          severity: warning
        annotations:
          summary: Cloud nodes fail to start.
          description: >-
            About {{ $value }} nodes of the class {{ $labels.node_class }} on {{ $labels.cluster }} have failed to start
            in the last hour, and no more than that have come up.
          runbook: docs/runbooks.md#hpccloudstartsfailing
          dashboard: /d/batchsight-autoscaler?var-cluster={{ $labels.cluster | urlquery }}&var-node_class={{ $labels.node_class | urlquery }}

      - alert: HpcCloudNodesIdle
        expr: |
          count by (cluster, node_class) (time() - max by (cluster, node_class, node) (
            hpc_autoscaler_node_since_timestamp_seconds{activity="idle"}) > 3600)
        labels:
          severity: warning
        annotations:
          summary: Cloud nodes are on with nothing to do.
          description: >-
            {{ $value }} of the {{ $labels.node_class }} nodes on {{ $labels.cluster }} had no job for over an hour.
          runbook: docs/runbooks.md#hpccloudnodesidle
          dashboard: /d/batchsight-autoscaler?var-cluster={{ $labels.cluster | urlquery }}&var-node_class={{ $labels.node_class | urlquery }}
