# The node role alone, on the Kubernetes nodes that also run batch jobs.
image:
  repository: registry.example.org/batchsight
clusterName: hpc
cluster: {enabled: false}
node:
  enabled: true
  runtimeClassName: nvidia
  nodeSelector: {example.org/batch: "true"}
podMonitor:
  enabled: true
  nodeNameRegex: ([^.]+).*
