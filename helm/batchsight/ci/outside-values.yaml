# batchsight runs outside Kubernetes: only targets, rules and dashboards are installed.
cluster: {enabled: false}
scrapeConfig:
  enabled: true
  targets: ['head.example.org:10341']
  nodes: {enabled: true}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
