{{- define "batchsight.name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "batchsight.fullname" -}}
{{- $name := include "batchsight.name" . }}
{{- $full := contains $name .Release.Name | ternary .Release.Name (printf "%s-%s" .Release.Name $name) }}
{{- default $full .Values.fullnameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "batchsight.namespace" -}}
{{- default .Release.Namespace .Values.namespaceOverride }}
{{- end }}

{{- define "batchsight.serviceAccountName" -}}
{{- $fallback := .Values.serviceAccount.create | ternary (include "batchsight.fullname" .) "default" }}
{{- default $fallback .Values.serviceAccount.name }}
{{- end }}

{{- define "batchsight.serviceAddress" -}}
{{ include "batchsight.fullname" . }}.{{ include "batchsight.namespace" . }}.svc:{{ .Values.service.port }}
{{- end }}

{{- define "batchsight.image" -}}
{{- $repository := required "Set image.repository to your build of packaging/Dockerfile, or cluster.enabled=false for only rules, dashboards and outside targets." .Values.image.repository }}
{{- with .Values.image.digest }}{{ $repository }}@{{ . }}
{{- else }}{{ $repository }}:{{ default .Chart.AppVersion .Values.image.tag }}
{{- end }}
{{- end }}

{{/* Takes root and component. */}}
{{- define "batchsight.selectorLabels" -}}
app.kubernetes.io/name: {{ include "batchsight.name" .root | quote }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .component }}
{{- end }}

{{/* Takes root, component and optionally labels, none of which can override a selector. */}}
{{- define "batchsight.labels" -}}
{{- $chart := .root.Chart }}
{{- $standard := dict
      "helm.sh/chart" (printf "%s-%s" $chart.Name $chart.Version | replace "+" "_")
      "app.kubernetes.io/version" $chart.AppVersion
      "app.kubernetes.io/managed-by" .root.Release.Service
      "app.kubernetes.io/part-of" $chart.Name }}
{{- merge (include "batchsight.selectorLabels" . | fromYaml) (default dict .labels) .root.Values.commonLabels $standard | toYaml }}
{{- end }}

{{/* Takes what batchsight.labels does, and optionally suffix, namespace and annotations. */}}
{{- define "batchsight.metadata" -}}
metadata:
  name: {{ list (include "batchsight.fullname" .root) .suffix | compact | join "-" | quote }}
  namespace: {{ default (include "batchsight.namespace" .root) .namespace | quote }}
  labels: {{- include "batchsight.labels" . | nindent 4 }}
  {{- with .annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* The metadata of what Prometheus or Grafana selects. Takes root, component, section and suffix. */}}
{{- define "batchsight.sectionMetadata" -}}
{{- include "batchsight.metadata" (merge (dict "labels" .section.additionalLabels) (pick .section "namespace" "annotations") .) }}
{{- end }}

{{/* Takes a role's values. */}}
{{- define "batchsight.scheme" -}}
{{- .webConfig.tls | ternary "https" "http" }}
{{- end }}
