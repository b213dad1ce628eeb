{{- if and .Values.cluster.enabled .Values.networkPolicy.enabled }}
{{- $context := dict "root" . "component" "cluster" }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "batchsight.metadata" $context }}
spec:
  podSelector:
    matchLabels: {{- include "batchsight.selectorLabels" $context | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  ingress:
    - from: {{- toYaml .Values.networkPolicy.from | nindent 8 }}
      ports: [{port: metrics, protocol: TCP}]
  {{- with .Values.networkPolicy.egress }}
  egress: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
