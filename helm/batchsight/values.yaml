# ci/ has a complete example of each way to use the chart.

nameOverride: ""
fullnameOverride: ""
namespaceOverride: ""
# Added to every object.
commonLabels: {}

# The `cluster` label. By default the scheduler's own name for it; podMonitor needs it set.
clusterName: ""

# No image is published: build packaging/Dockerfile and push it to your registry.
image:
  repository: ""
  # By default the chart's appVersion. A digest takes precedence.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# batchsight never calls the Kubernetes API, so its pods get no token.
serviceAccount:
  create: true
  name: ""
  annotations: {}

# `batchsight serve`, as one pod that meets the restricted Pod Security level.
cluster:
  enabled: true
  # Set either slurmrestd.url or, for an image that holds the scheduler's commands, this:
  # slurm, gridengine, torque, pbs or lsf.
  scheduler: ""
  slurmrestd:
    url: ""
    user: ""
    # An existing Secret with the JWT. A renewed token is picked up without a restart.
    tokenSecret: {name: "", key: token}
    # An existing Secret with the authorities to trust in place of the image's.
    caSecret: {name: "", key: ca.crt}
  # Where the node role's series can be queried; "" if there are none. The default is the Prometheus
  # Operator's service in this namespace. In another, it is prometheus-operated.NAMESPACE.
  prometheus:
    url: http://prometheus-operated:9090
    # An existing Secret with USER:PASSWORD.
    loginSecret: {name: "", key: login}
  # Where people reach batchsight's pages and Grafana, such as through an Ingress. Alerts and
  # dashboards link to them. The defaults are ports 10341 and 3000 of 127.0.0.1, for port-forward.
  externalUrl: ""
  grafanaUrl: ""
  # The content of --config.file. A change restarts the pod.
  config: {}
  # The ledger of finished jobs. Without a volume, it starts anew with each pod.
  persistence:
    enabled: true
    existingClaim: ""
    # By default the cluster's; "-" for none. SQLite needs a block device, not NFS.
    storageClass: ""
    accessModes: [ReadWriteOnce]
    size: 10Gi
    # The claim outlives `helm uninstall`: schedulers forget what the ledger remembers.
    keep: true
    annotations: {}
  port: 10341
  # An existing Secret whose key web.yml is the --web.config.file, with its certificates beside it.
  webConfig: {secretName: "", tls: false}
  extraArgs: []
  env: []
  extraVolumes: []
  extraVolumeMounts: []
  initContainers: []
  # Such as munged.
  extraContainers: []
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65534
    runAsGroup: 65534
    fsGroup: 65534
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  # Timings only. No probe depends on the scheduler answering.
  startupProbe: {periodSeconds: 5, timeoutSeconds: 5, failureThreshold: 60}
  livenessProbe: {periodSeconds: 30, timeoutSeconds: 10}
  readinessProbe: {periodSeconds: 10, timeoutSeconds: 10}
  resources: {}
  annotations: {}
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {}
  affinity: {}
  tolerations: []
  hostAliases: []
  priorityClassName: ""
  runtimeClassName: ""

# `batchsight node`, as a DaemonSet, for compute nodes that are Kubernetes nodes too. It shares the
# host's processes and network and reads its files, so it needs the privileged Pod Security level.
node:
  enabled: false
  port: 10342
  # Asks NVIDIA's container runtime for nvidia-smi and every card, without taking a card from jobs.
  # Unless that runtime is the default, also set runtimeClassName below, usually to nvidia.
  nvidia: true
  webConfig: {secretName: "", tls: false}
  extraArgs: []
  env: []
  extraVolumes: []
  extraVolumeMounts: []
  initContainers: []
  extraContainers: []
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65534
    runAsGroup: 65534
    fsGroup: 65534
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    readOnlyRootFilesystem: true
    capabilities: {drop: [ALL]}
  startupProbe: {}
  livenessProbe: {periodSeconds: 30, timeoutSeconds: 10}
  readinessProbe: {periodSeconds: 10, timeoutSeconds: 10}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate: {maxUnavailable: 10%}
  resources: {}
  annotations: {}
  podAnnotations: {}
  podLabels: {}
  nodeSelector: {kubernetes.io/os: linux}
  affinity: {}
  tolerations:
    - {effect: NoSchedule, operator: Exists}
  hostAliases: []
  priorityClassName: ""
  runtimeClassName: ""

service:
  type: ClusterIP
  port: 10341
  annotations: {}
  labels: {}

# For the cluster role's pod. The node role is on the host's network, where policies do not apply.
networkPolicy:
  enabled: false
  # Who may scrape. By default, pods of the same namespace.
  from:
    - podSelector: {}
  # If not empty, the only traffic out. Include DNS.
  egress: []

# The next four need the Prometheus Operator. `additionalLabels` is what its selectors match, such
# as `release: kube-prometheus-stack`. Under `endpoint`, any of the operator's scrape settings can
# be added, such as basicAuth, tlsConfig or metricRelabelings.

# Scrapes the cluster role.
serviceMonitor:
  enabled: false
  namespace: ""
  additionalLabels: {}
  annotations: {}
  relabelings: []
  endpoint: {interval: 30s}

# Scrapes the DaemonSet.
podMonitor:
  enabled: false
  namespace: ""
  additionalLabels: {}
  annotations: {}
  # Its group turns a Kubernetes node's name into the scheduler's. ([^.]+).* cuts the domain.
  nodeNameRegex: (.+)
  relabelings: []
  endpoint: {interval: 15s}

# Scrapes what runs outside Kubernetes.
scrapeConfig:
  enabled: false
  namespace: ""
  additionalLabels: {}
  annotations: {}
  # Each `batchsight serve`, as HOST:PORT.
  targets: []
  relabelings: []
  endpoint: {scrapeInterval: 30s}
  # Each `batchsight node` that /sd lists: that of the targets, and of this release's cluster role.
  nodes:
    enabled: false
    relabelings: []
    endpoint: {scrapeInterval: 15s}

# Recording and alert rules. They cover all clusters: enable them in one release for each Prometheus.
prometheusRule:
  enabled: false
  namespace: ""
  additionalLabels: {}
  annotations: {}
  # Names of alerts to leave out.
  disabledAlerts: []
  # Added to every alert, for routing.
  alertLabels: {}

# One ConfigMap for each dashboard, for Grafana's sidecar. They need the recording rules.
dashboards:
  enabled: false
  namespace: ""
  label: grafana_dashboard
  labelValue: "1"
  additionalLabels: {}
  # Such as `grafana_folder: batchsight`.
  annotations: {}
