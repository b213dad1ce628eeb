{{- $scrape := .Values.scrapeConfig }}
{{- if and $scrape.enabled $scrape.targets }}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
{{ include "batchsight.sectionMetadata" (dict "root" . "component" "outside" "section" $scrape) }}
spec:
  staticConfigs:
    - targets: {{ toJson $scrape.targets }}
  honorLabels: true
  relabelings:
    # The rules look for this job.
    - {action: replace, targetLabel: job, replacement: batchsight}
    {{- with $scrape.relabelings }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with $scrape.endpoint }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end }}

{{- if and $scrape.enabled $scrape.nodes.enabled }}
{{- /* /sd is behind the same TLS and password as /metrics. */}}
{{- $credentials := dict }}
{{- range $scrape.targets }}
  {{- $url := printf "%s://%s/sd" (default "http" $scrape.endpoint.scheme | lower) . }}
  {{- $_ := set $credentials $url $scrape.endpoint }}
{{- end }}
{{- if .Values.cluster.enabled }}
  {{- $url := printf "%s://%s/sd" (include "batchsight.scheme" .Values.cluster) (include "batchsight.serviceAddress" .) }}
  {{- $_ := set $credentials $url .Values.serviceMonitor.endpoint }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1alpha1
kind: ScrapeConfig
{{ include "batchsight.sectionMetadata" (dict "root" . "component" "outside" "suffix" "node" "section" $scrape) }}
spec:
  httpSDConfigs:
    {{- range $url, $endpoint := $credentials }}
    - url: {{ $url | quote }}
      {{- with pick $endpoint "basicAuth" "tlsConfig" }}{{ toYaml . | nindent 6 }}{{ end }}
    {{- end }}
  honorLabels: true
  relabelings:
    - {action: replace, targetLabel: job, replacement: batchsight-node}
    {{- with $scrape.nodes.relabelings }}{{ toYaml . | nindent 4 }}{{ end }}
  {{- with $scrape.nodes.endpoint }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end }}
