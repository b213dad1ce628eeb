# Prometheus, Alertmanager and Grafana, for a batchsight on this host:
#
#   GRAFANA_PASSWORD=... docker compose up --detach
#
# All share the host's network, so they find compute nodes by its names, and all listen on loopback.
# If people reach them through a proxy, set the _URL variables below, which are for links.
# The lines with "#+" add a password. It is needed where the scheduler hides jobs, and mostly with
# slurmrestd: see security.md in the manual.
name: batchsight

x-common: &common
  network_mode: host
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

services:
  prometheus:
    <<: *common
    image: prom/prometheus:v3.5.0
    command:
      - --web.listen-address=127.0.0.1:9090
      - --web.external-url=${PROMETHEUS_URL:-http://127.0.0.1:9090}
      - --web.route-prefix=/
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
      #+ - --web.config.file=/etc/prometheus/web.yml
    volumes:
      - ./prometheus.yml:/etc/prometheus/prometheus.yml:ro,z
      - ./rules:/etc/prometheus/rules:ro,z
      #+ - ./web.yml:/etc/prometheus/web.yml:ro,z
      #+ - ./password:/etc/prometheus/password:ro,z
      - prometheus:/prometheus

  alertmanager:
    <<: *common
    image: prom/alertmanager:v0.28.1
    command:
      - --web.listen-address=127.0.0.1:9093
      - --web.external-url=${ALERTMANAGER_URL:-http://127.0.0.1:9093}
      - --web.route-prefix=/
      - --cluster.listen-address=
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      #+ - --web.config.file=/etc/alertmanager/web.yml
    volumes:
      - ./alertmanager.yml:/etc/alertmanager/alertmanager.yml:ro,z
      - ./templates:/etc/alertmanager/templates:ro,z
      #+ - ./web.yml:/etc/alertmanager/web.yml:ro,z
      - alertmanager:/alertmanager

  grafana:
    <<: *common
    image: grafana/grafana:12.4.2
    environment:
      GF_SERVER_HTTP_ADDR: ${GRAFANA_ADDRESS:-127.0.0.1}
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose the password of Grafana's user admin}
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_ANALYTICS_CHECK_FOR_UPDATES: 'false'
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: 'false'
      GF_PLUGINS_PREINSTALL_DISABLED: 'true'
      BATCHSIGHT_PROMETHEUS_URL: http://127.0.0.1:9090
      BATCHSIGHT_DASHBOARDS: /etc/grafana/dashboards
    volumes:
      - ./provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro,z
      - ./provisioning/datasources:/etc/grafana/provisioning/datasources:ro,z
      - ./dashboards:/etc/grafana/dashboards:ro,z
      #+ - ./password:/etc/grafana/password:ro,z
      - grafana:/var/lib/grafana

  # With `--profile slurmrestd`, batchsight runs here too, from the image of packaging/Dockerfile.
  # SLURM_TOKEN_DIR holds the JWT in a file named token, which uid 65534 must be able to read.
  batchsight:
    <<: *common
    profiles: [slurmrestd]
    image: batchsight
    pull_policy: never
    read_only: true
    command:
      - serve
      - --storage.path=/var/lib/batchsight
      - --web.external-url=${BATCHSIGHT_URL:-http://127.0.0.1:10341}
      - --grafana.url=${GRAFANA_URL:-http://127.0.0.1:3000}
      - --slurm.rest.url=${SLURMRESTD_URL:-http://127.0.0.1:6820}
      - --slurm.rest.user=${SLURMRESTD_USER:-slurm}
      - --slurm.rest.token-file=/run/slurm-token/token
      - --prometheus.url=http://127.0.0.1:9090
      #+ - --prometheus.login-file=/etc/batchsight/login
      #+ - --web.config.file=/etc/batchsight/web.yml
    tmpfs: [/tmp]
    volumes:
      - ${SLURM_TOKEN_DIR:-./slurm-token}:/run/slurm-token:ro,z
      #+ - ./web.yml:/etc/batchsight/web.yml:ro,z
      #+ - ./login:/etc/batchsight/login:ro,z
      - ledger:/var/lib/batchsight

volumes:
  prometheus:
  alertmanager:
  grafana:
  ledger:
