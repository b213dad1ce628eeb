groups:
  - name: batchsight-health
    rules:
      # An exporter that has never reached its scheduler may not know the cluster's name. Its series
      # are kept, without `cluster`.
      - record: hpc:source_up
        expr: |
          batchsight_source_up * on (job, instance) group_left (cluster) batchsight_cluster_info
            or on (job, instance, source)
          batchsight_source_up

      # Silent while any exporter of the cluster can list its jobs. Exporters that know no cluster
      # name cannot vouch for each other, so each of those stands alone.
      - alert: HpcSchedulerUnreachable
        expr: |
          max by (cluster) (hpc:source_up{source="jobs", cluster!=""}) == 0
            or
          max by (instance) (hpc:source_up{source="jobs", cluster=""}) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The scheduler does not answer.
          description: >-
            batchsight has been unable to list the jobs of
            {{ with $labels.cluster }}{{ . }}{{ else }}the cluster behind {{ $labels.instance }}{{ end }}
            for 5 minutes. No job alert can start until it can.
          runbook: docs/runbooks.md#hpcschedulerunreachable

      - alert: BatchsightSourceFailing
        expr: hpc:source_up == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: One of batchsight's sources keeps failing.
          description: >-
            The {{ $labels.source }} source of batchsight at {{ $labels.instance }} has failed for
            15 minutes. Its status page shows the error.
          runbook: docs/runbooks.md#batchsightsourcefailing

      - alert: BatchsightDown
        expr: up{job="batchsight"} == 0 or absent(up{job="batchsight"})
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus cannot scrape batchsight.
          description: >-
            {{ with $labels.instance }}batchsight at {{ . }} has not answered{{ else }}Prometheus has had
            no target in the scrape job batchsight{{ end }} for 5 minutes.
          runbook: docs/runbooks.md#batchsightdown
