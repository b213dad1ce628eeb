{{- /* The files are read as data and never as templates, so Prometheus's own braces stay whole. */}}
{{- if .Values.prometheusRule.enabled }}
{{- $settings := .Values.prometheusRule }}
{{- $unknown := $settings.disabledAlerts }}
{{- range $path, $_ := .Files.Glob "rules/*.yml" }}
  {{- $groups := list }}
  {{- range $group := ($.Files.Get $path | fromYaml).groups }}
    {{- $rules := list }}
    {{- range $rule := $group.rules }}
      {{- if has $rule.alert $settings.disabledAlerts }}
        {{- $unknown = without $unknown $rule.alert }}
      {{- else if $rule.alert }}
        {{- $rules = append $rules (set $rule "labels" (merge dict $rule.labels $settings.alertLabels)) }}
      {{- else }}
        {{- $rules = append $rules $rule }}
      {{- end }}
    {{- end }}
    {{- if $rules }}{{ $groups = append $groups (set $group "rules" $rules) }}{{ end }}
  {{- end }}
{{- if $groups }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ include "batchsight.sectionMetadata" (dict "root" $ "component" "rules" "suffix" (base $path | trimSuffix ".yml" | replace "_" "-") "section" $settings) }}
spec:
  groups: {{- toYaml $groups | nindent 4 }}
{{- end }}
{{- end }}
{{- with $unknown }}{{ fail (printf "prometheusRule.disabledAlerts: there is no alert %s." (join ", " .)) }}{{ end }}
{{- end }}
