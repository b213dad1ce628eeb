apiVersion: 1

datasources:
  - name: batchsight
    uid: batchsight-prometheus
    type: prometheus
    access: proxy
    url: ${BATCHSIGHT_PROMETHEUS_URL}
    jsonData:
      # The scrape interval in alerts/prometheus.yml.
      timeInterval: 30s
