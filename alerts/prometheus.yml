# A whole Prometheus configuration for one cluster. To use your own Prometheus, copy the scrape jobs
# and the rule files; the rules expect the first job to be named batchsight.
# For a batchsight and an Alertmanager that ask for a password, take away each "#+" and its space.
global:
  scrape_interval: 30s
  evaluation_interval: 30s

rule_files:
  - rules/*.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: ['127.0.0.1:9093']
      #+ basic_auth: {username: prometheus, password_file: password}

scrape_configs:
  - job_name: batchsight
    honor_labels: true # Keeps our `cluster` label if the target has one too.
    #+ basic_auth: {username: prometheus, password_file: password}
    static_configs:
      - targets: ['127.0.0.1:10341']

  # `batchsight node` on each node that the scheduler lists.
  - job_name: batchsight-node
    scrape_interval: 15s # Its --poll.interval.
    honor_labels: true
    http_sd_configs:
      - url: 'http://127.0.0.1:10341/sd'
        #+ basic_auth: {username: prometheus, password_file: password}
