{{- if .Values.cluster.enabled }}
{{- $context := dict "root" . "component" "cluster" }}
apiVersion: v1
kind: Service
{{ include "batchsight.metadata" (merge (pick .Values.service "labels" "annotations") $context) }}
spec:
  type: {{ .Values.service.type }}
  ports:
    - {name: metrics, port: {{ .Values.service.port }}, targetPort: metrics, protocol: TCP}
  selector: {{- include "batchsight.selectorLabels" $context | nindent 4 }}
{{- end }}
