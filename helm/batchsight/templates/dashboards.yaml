{{- /* One ConfigMap each, without indentation: `kubectl apply` copies an object into a 256 KiB annotation. */}}
{{- if .Values.dashboards.enabled }}
{{- $settings := deepCopy .Values.dashboards }}
{{- $_ := set $settings.additionalLabels $settings.label $settings.labelValue }}
{{- range $path, $_ := .Files.Glob "dashboards/*.json" }}
{{- $suffix := base $path | trimSuffix ".json" | trimPrefix "batchsight-" | printf "dashboard-%s" }}
---
apiVersion: v1
kind: ConfigMap
{{ include "batchsight.sectionMetadata" (dict "root" $ "component" "dashboards" "suffix" $suffix "section" $settings) }}
data:
  {{ base $path }}: | {{- $.Files.Get $path | mustFromJson | mustToRawJson | nindent 4 }}
{{- end }}
{{- end }}
