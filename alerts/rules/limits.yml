# Each figure is taken with `max`, so that two exporters of a cluster never double it.
# docs/alerts.md explains the windows, which hold an alert through a gap in the data.
groups:
  - name: batchsight-limits
    rules:
      - alert: HpcLicensesExhausted
        expr: |
          max by (cluster, license) (
            last_over_time(hpc_license_tokens[14m]) > 0 and last_over_time(hpc_license_tokens_free[14m]) == 0)
          and on (cluster) last_over_time(hpc_pending_jobs{reason_class="license"}[14m]) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Jobs wait for licences.
          description: >-
            All {{ $value }} licences of {{ $labels.license }} on {{ $labels.cluster }} have been taken for an hour,
            and jobs wait for licences.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpclicensesexhausted
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-health?var-cluster={{ or $labels.cluster "" | urlquery }}

      # Against the soft limit if there is one.
      - record: hpc:disk_quota_ratio
        expr: |
          max by (cluster, filesystem, scope, kind, user, group, project, resource) (
            label_replace(hpc_disk_used_bytes / (hpc_disk_soft_limit_bytes > 0 or hpc_disk_hard_limit_bytes > 0),
              "resource", "space", "", "")
            or label_replace(hpc_disk_used_inodes / (hpc_disk_soft_limit_inodes > 0 or hpc_disk_hard_limit_inodes > 0),
              "resource", "files", "", ""))

      - alert: HpcDiskQuotaLow
        expr: |
          last_over_time(hpc:disk_quota_ratio[14m]) > 0.9
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A disk quota is running out.
          description: >-
            The {{ $labels.kind }} {{ or $labels.user $labels.group $labels.project "" }} has used
            {{ $value | humanizePercentage }} of its {{ $labels.resource }} on {{ $labels.filesystem }} of {{ $labels.cluster }}.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcdiskquotalow
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-usage?var-cluster={{ or $labels.cluster "" | urlquery }}

      - alert: HpcBudgetLow
        expr: |
          max by (cluster, budget, origin, pool,
            queue, user, group, account, project, qos, application, job_group, license_project, department
          ) (last_over_time(hpc_budget_used[14m]) / (last_over_time(hpc_budget_limit[14m]) > 0)) > 0.9
        labels:
          severity: warning
        annotations:
          summary: A budget is running out.
          description: >-
            The budget {{ or $labels.budget $labels.user $labels.account $labels.qos "" }} on {{ $labels.cluster }} has used
            {{ $value | humanizePercentage }} of its {{ $labels.pool }}.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcbudgetlow
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-usage?var-cluster={{ or $labels.cluster "" | urlquery }}
