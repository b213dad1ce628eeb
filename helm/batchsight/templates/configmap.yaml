{{- if .Values.cluster.enabled }}
apiVersion: v1
kind: ConfigMap
{{ include "batchsight.metadata" (dict "root" . "component" "cluster") }}
data:
  batchsight.yml: | {{- toYaml .Values.cluster.config | nindent 4 }}
{{- end }}
