{{- if and .Values.node.enabled .Values.podMonitor.enabled }}
{{- $context := dict "root" . "component" "node" "suffix" "node" "section" .Values.podMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ include "batchsight.sectionMetadata" $context }}
spec:
  namespaceSelector:
    matchNames: [{{ include "batchsight.namespace" . | quote }}]
  selector:
    matchLabels: {{- include "batchsight.selectorLabels" $context | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
      honorLabels: true
      relabelings:
        - {action: replace, targetLabel: job, replacement: batchsight-node}
        - action: replace
          targetLabel: cluster
          replacement: {{ required "podMonitor needs clusterName: the cluster label of the cluster role's series." .Values.clusterName | replace "$" "$$" | quote }}
        - action: replace
          targetLabel: node
          sourceLabels: [__meta_kubernetes_pod_node_name]
          regex: {{ .Values.podMonitor.nodeNameRegex | quote }}
        - {action: labeldrop, regex: pod}
        {{- with .Values.podMonitor.relabelings }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- merge dict .Values.podMonitor.endpoint (dict "scheme" (include "batchsight.scheme" .Values.node)) | toYaml | nindent 6 }}
{{- end }}
