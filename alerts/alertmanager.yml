# Critical alerts go to `pager` and the others to `tickets`. Neither delivers anything until you give
# it an integration, such as:
#
#   - name: pager
#     webhook_configs:
#       - url: https://pager.example.org/hook
route:
  receiver: tickets
  # One notification for a cluster's many overrunning jobs, not one each.
  group_by: [alertname, cluster]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 12h
  routes:
    - receiver: pager
      matchers: ['severity="critical"']

receivers:
  - name: pager
  - name: tickets

inhibit_rules:
  # An unreachable scheduler fails its other sources too.
  - source_matchers: ['alertname="HpcSchedulerUnreachable"']
    target_matchers: ['alertname="BatchsightSourceFailing"']
    equal: [cluster]
