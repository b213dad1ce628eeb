# Each figure is taken with `max`, so that two exporters of a cluster never double it.
# docs/alerts.md explains the windows and the zeros, which hold an alert through a gap in the data.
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
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpccloudstartsfailing
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-autoscaler?var-cluster={{ or $labels.cluster "" | urlquery }}&var-node_class={{ or $labels.node_class "" | urlquery }}

      - record: hpc:cloud_nodes_long_idle
        expr: |
          count by (cluster, node_class) (time() - max by (cluster, node_class, node) (
            hpc_autoscaler_node_since_timestamp_seconds{activity="idle"}) > 3600)
          or 0 * group by (cluster, node_class) (hpc_autoscaler_nodes)

      - alert: HpcCloudNodesIdle
        expr: last_over_time(hpc:cloud_nodes_long_idle[14m]) > 0
        labels:
          severity: warning
        annotations:
          summary: Cloud nodes are on with nothing to do.
          description: >-
            {{ $value }} of the {{ $labels.node_class }} nodes on {{ $labels.cluster }} had no job for over an hour.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpccloudnodesidle
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-autoscaler?var-cluster={{ or $labels.cluster "" | urlquery }}&var-node_class={{ or $labels.node_class "" | urlquery }}
