# One of several Prometheus servers that share the nodes of a cluster too large for one. They only
# scrape: vmalert evaluates rules/ on VictoriaMetrics. See docs/performance.md.
global:
  scrape_interval: 30s

remote_write:
  - url: 'http://127.0.0.1:8428/api/v1/write'

scrape_configs:
  # Keep this job in shard 0 alone.
  - job_name: batchsight
    honor_labels: true # Keeps our `cluster` label if the target has one too.
    static_configs:
      - targets: ['127.0.0.1:10341']

  - job_name: batchsight-node
    scrape_interval: 15s
    honor_labels: true
    http_sd_configs:
      - url: 'http://127.0.0.1:10341/sd'
    relabel_configs:
      # The number of shards, and then this one's, from 0.
      - {action: hashmod, source_labels: [node], modulus: 2, target_label: __tmp_shard}
      - {action: keep, source_labels: [__tmp_shard], regex: '0'}
