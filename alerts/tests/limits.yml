rule_files: [../rules/limits.yml]
group_eval_order: [batchsight-limits]
evaluation_interval: 1m

tests:
  - name: taken licences matter once jobs have waited for them
    interval: 1m
    input_series:
      - series: hpc_license_tokens{cluster="hpc", instance="a", license="matlab"}
        values: 4+0x200
      - series: hpc_license_tokens{cluster="hpc", instance="b", license="matlab"}
        values: 4+0x200
      - series: hpc_license_tokens_free{cluster="hpc", instance="a", license="matlab"}
        values: 0+0x200
      - series: hpc_license_tokens_free{cluster="hpc", instance="b", license="matlab"}
        values: 0+0x200
      - series: hpc_pending_jobs{cluster="hpc", instance="a", reason_class="license"}
        values: 0x70 3+0x100
    alert_rule_test:
      - {alertname: HpcLicensesExhausted, eval_time: 70m, exp_alerts: []}
      - alertname: HpcLicensesExhausted
        eval_time: 140m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, license: matlab}
            exp_annotations:
              summary: Jobs wait for licences.
              description: All 4 licences of matlab on hpc have been taken for an hour, and jobs wait for licences.
              runbook_url: http://127.0.0.1:10341/runbooks#hpclicensesexhausted
              dashboard_url: http://127.0.0.1:3000/d/batchsight-health?var-cluster=hpc

  - name: the soft limit counts, and no limit is no alert
    interval: 1m
    input_series:
      - series: hpc_disk_used_bytes{cluster="hpc", instance="a", filesystem="home", kind="group", group="physics"}
        values: 80+0x40 95+0x60
      - series: hpc_disk_soft_limit_bytes{cluster="hpc", instance="a", filesystem="home", kind="group", group="physics"}
        values: 100+0x200
      - series: hpc_disk_hard_limit_bytes{cluster="hpc", instance="a", filesystem="home", kind="group", group="physics"}
        values: 200+0x200
      - series: hpc_disk_used_inodes{cluster="hpc", instance="a", filesystem="home", kind="group", group="physics"}
        values: 1000+0x200
    alert_rule_test:
      - {alertname: HpcDiskQuotaLow, eval_time: 40m, exp_alerts: []}
      - alertname: HpcDiskQuotaLow
        eval_time: 80m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, filesystem: home, kind: group, group: physics, resource: space}
            exp_annotations:
              summary: A disk quota is running out.
              description: The group physics has used 95% of its space on home of hpc.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcdiskquotalow
              dashboard_url: http://127.0.0.1:3000/d/batchsight-usage?var-cluster=hpc

  - name: a budget warns once, past nine tenths
    interval: 1m
    input_series:
      - series: hpc_budget_used{cluster="hpc", instance="a", origin="scheduler", account="physics", pool="cpu_hours"}
        values: 80+1x20
      - series: hpc_budget_used{cluster="hpc", instance="b", origin="scheduler", account="physics", pool="cpu_hours"}
        values: 80+1x20
      - series: hpc_budget_limit{cluster="hpc", instance="a", origin="scheduler", account="physics", pool="cpu_hours"}
        values: 100+0x200
      - series: hpc_budget_limit{cluster="hpc", instance="b", origin="scheduler", account="physics", pool="cpu_hours"}
        values: 100+0x200
    alert_rule_test:
      - {alertname: HpcBudgetLow, eval_time: 10m, exp_alerts: []}
      - alertname: HpcBudgetLow
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, origin: scheduler, account: physics, pool: cpu_hours}
            exp_annotations:
              summary: A budget is running out.
              description: The budget physics on hpc has used 92% of its cpu_hours.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcbudgetlow
              dashboard_url: http://127.0.0.1:3000/d/batchsight-usage?var-cluster=hpc
