# Each figure is taken with `max`, so that two exporters of a cluster never double it.
groups:
  - name: batchsight-limits
    rules:
      - alert: HpcLicensesExhausted
        expr: |
          max by (cluster, license) (hpc_license_tokens > 0 and hpc_license_tokens_free == 0)
          and on (cluster) hpc_pending_jobs{reason_class="license"} > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Jobs wait for licences.
          description: >-
            All {{ $value }} licences of {{ $labels.license }} on {{ $labels.cluster }} have been taken for an hour,
            and jobs wait for licences.
          runbook: docs/runbooks.md#hpclicensesexhausted
          dashboard: /d/batchsight-health?var-cluster={{ $labels.cluster | urlquery }}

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
          hpc:disk_quota_ratio > 0.9
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: A disk quota is running out.
          description: >-
            The {{ $labels.kind }} {{ $labels.user }}{{ $labels.group }}{{ $labels.project }} has used
            {{ $value | humanizePercentage }} of its {{ $labels.resource }} on {{ $labels.filesystem }} of {{ $labels.cluster }}.
          runbook: docs/runbooks.md#hpcdiskquotalow
          dashboard: /d/batchsight-usage?var-cluster={{ $labels.cluster | urlquery }}

      - alert: HpcBudgetLow
        expr: |
          max without (job, instance) (hpc_budget_used / (hpc_budget_limit > 0)) > 0.9
        labels:
          severity: warning
        annotations:
          summary: A budget is running out.
          description: >-
            The budget {{ or $labels.budget $labels.user $labels.account $labels.qos }} on {{ $labels.cluster }} has used
            {{ $value | humanizePercentage }} of its {{ $labels.pool }}.
          runbook: docs/runbooks.md#hpcbudgetlow
          dashboard: /d/batchsight-usage?var-cluster={{ $labels.cluster | urlquery }}
