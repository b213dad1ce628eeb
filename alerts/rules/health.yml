# docs/alerts.md explains the windows, which hold an alert through a gap in the data.
# In all these files, `or $labels.NAME ""` is for vmalert, where a missing label is nil and would fail the rule.
groups:
  - name: batchsight-health
    rules:
      # An exporter that has never reached its scheduler may not know the cluster's name. Its series
      # then have no `cluster`.
      - record: hpc:source_up
        expr: batchsight_source_up

      # Silent while any exporter of the cluster can list its jobs. Exporters that know no cluster
      # name cannot vouch for each other, so each of those stands alone. The window is shorter than
      # `for`, so that an exporter's last failure alone pages nobody.
      - alert: HpcSchedulerUnreachable
        expr: |
          max by (cluster) (last_over_time(hpc:source_up{source="jobs", cluster!=""}[4m])) == 0
          or max without (job, source) (
            last_over_time(hpc:source_up{source="jobs", cluster=""}[4m])
            unless ignoring (cluster) batchsight_source_up{source="jobs", cluster!=""}) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The scheduler does not answer.
          description: >-
            batchsight has been unable to list the jobs of
            {{ with $labels.cluster }}{{ . }}{{ else }}the cluster behind {{ $labels.instance }}{{ end }}
            for 5 minutes. No job alert can start until it can.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcschedulerunreachable
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health{{ with $labels.cluster }}?var-cluster={{ . | urlquery }}{{ end }}

      - alert: BatchsightSourceFailing
        expr: last_over_time(hpc:source_up[5m]) == 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: One of batchsight's sources keeps failing.
          description: >-
            The {{ $labels.source }} source of batchsight at {{ $labels.instance }} has failed for
            15 minutes. Its status page shows the error.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#batchsightsourcefailing
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health{{ with $labels.cluster }}?var-cluster={{ . | urlquery }}{{ end }}

      # `up` does not name the cluster, and a target that has vanished has no `up` at all.
      - record: hpc:known_exporter_info
        expr: group without (cluster_name, scheduler) (last_over_time(batchsight_cluster_info{job="batchsight"}[1d]))

      # A known exporter that fails; a cluster whose targets have all vanished; an unknown exporter that
      # fails; no target at all.
      - alert: BatchsightDown
        expr: |
          (hpc:known_exporter_info and ignoring (cluster) up{job="batchsight"} == 0
            unless on (cluster, instance) batchsight_cluster_info)
          or (hpc:known_exporter_info
            unless on (cluster) (hpc:known_exporter_info and ignoring (cluster) up{job="batchsight"})
            unless on (cluster) batchsight_cluster_info)
          or (up{job="batchsight"} == 0 unless ignoring (cluster) hpc:known_exporter_info)
          or (absent(up{job="batchsight"}) unless on () hpc:known_exporter_info)
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Prometheus cannot scrape batchsight.
          description: >-
            {{ with $labels.instance }}batchsight at {{ . }}{{ with $labels.cluster }}, for {{ . }},{{ end }} has not
            answered{{ else }}Prometheus has had no target in the scrape job batchsight{{ end }} for 5 minutes.
            The error is on Prometheus's Targets page, or at the end of the exporter's log.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[1d])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#batchsightdown
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[1d])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health{{ with $labels.cluster }}?var-cluster={{ . | urlquery }}{{ end }}

      - alert: BatchsightClusterLabelReplaced
        expr: |
          group by (cluster, cluster_name) (last_over_time(batchsight_cluster_info{cluster_name!=""}[5m]))
          unless group by (cluster, cluster_name) (
            label_replace(last_over_time(batchsight_cluster_info[5m]), "cluster", "$1", "cluster_name", "(.+)"))
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Another cluster label has replaced batchsight's.
          description: >-
            The series of {{ $labels.cluster_name }} have cluster="{{ $labels.cluster }}". They no longer match those
            of the nodes, and may be mixed with another cluster's.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#batchsightclusterlabelreplaced
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health?var-cluster={{ or $labels.cluster "" | urlquery }}

      # In an outage the scheduler cannot tell what it hides, so only the time while it answers counts.
      - alert: BatchsightAccessRestricted
        expr: |
          last_over_time(
            (batchsight_access_restricted and ignoring (source) batchsight_source_up{source="jobs"} == 1)[14m:1m])
          unless ignoring (version) (batchsight_build_info unless ignoring (version) batchsight_access_restricted)
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: Prometheus gets only totals from batchsight.
          description: >-
            batchsight at {{ $labels.instance }} shows jobs, owners and nodes only to callers with a
            password or a client certificate. Until Prometheus has one, no alert on those can fire.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#batchsightaccessrestricted
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health{{ with $labels.cluster }}?var-cluster={{ . | urlquery }}{{ end }}

      # A source that fails has its own alert. A reading of disk use may take hours.
      - alert: BatchsightDataStale
        expr: |
          time() - last_over_time(batchsight_source_last_success_timestamp_seconds{source!~"disk.*"}[5m])
          > clamp_min(5 * last_over_time(batchsight_source_interval_seconds[5m]), 600)
          and (max_over_time(batchsight_source_up{node=""}[12m]) == 1 or max_over_time(batchsight_source_up[5m]) == 1)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: batchsight serves old data.
          description: >-
            The {{ $labels.source }} source of batchsight at {{ $labels.instance }} reports no error, but was last read
            {{ $value | humanizeDuration }} ago.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#batchsightdatastale
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health{{ with $labels.cluster }}?var-cluster={{ . | urlquery }}{{ end }}

      - alert: BatchsightNodeEvidenceUnread
        expr: |
          (group by (cluster) (last_over_time(hpc_job_node_cpu_used_seconds_total[4m]))
            or group by (cluster) (last_over_time(DCGM_FI_DEV_GPU_UTIL{cluster!="", node!=""}[4m])))
          and on (cluster) last_over_time(batchsight_cluster_info[5m])
          unless on (cluster) max_over_time(batchsight_evidence_nodes[5m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: batchsight does not read what the nodes measure.
          description: >-
            Prometheus has job or GPU series from the nodes of {{ $labels.cluster }}, but no exporter of that cluster
            reads them. Check its --prometheus.url.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#batchsightnodeevidenceunread
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health?var-cluster={{ or $labels.cluster "" | urlquery }}

      - alert: HpcAccountingBehind
        expr: |
          group by (cluster) (
            last_over_time(batchsight_ledger_progress_ratio[14m]) < 1
            or last_over_time(hpc_scheduler_accounting_backlog_messages[14m]) > 1000)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Accounting is behind.
          description: >-
            Finished jobs of {{ $labels.cluster }} have been waiting to be counted for an hour.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcaccountingbehind
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health{{ with $labels.cluster }}?var-cluster={{ . | urlquery }}{{ end }}

      - alert: BatchsightSeriesBudgetReached
        expr: |
          max by (cluster, budget) (
            last_over_time(batchsight_budget_omitted[14m]) > 0
            or label_replace(last_over_time(batchsight_ledger_owners_folded[14m]) > 0, "budget", "owners", "", ""))
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Some jobs or owners have no series of their own.
          description: >-
            {{ $value }} {{ $labels.budget }} of {{ $labels.cluster }} are past --metrics.max-{{ $labels.budget }}.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#batchsightseriesbudgetreached
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health{{ with $labels.cluster }}?var-cluster={{ . | urlquery }}{{ end }}
