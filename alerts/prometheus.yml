# A whole Prometheus configuration for one cluster. To use your own Prometheus, copy the scrape job
# and the rule files; the rules expect the job to be named batchsight.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - rules/*.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ['127.0.0.1:9093']

scrape_configs:
  - job_name: batchsight
    static_configs:
      - targets: ['127.0.0.1:10341']
