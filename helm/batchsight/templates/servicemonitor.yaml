{{- if and .Values.cluster.enabled .Values.serviceMonitor.enabled }}
{{- $context := dict "root" . "component" "cluster" "section" .Values.serviceMonitor }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "batchsight.sectionMetadata" $context }}
spec:
  namespaceSelector:
    matchNames: [{{ include "batchsight.namespace" . | quote }}]
  selector:
    matchLabels: {{- include "batchsight.selectorLabels" $context | nindent 6 }}
  endpoints:
    - port: metrics
      honorLabels: true
      relabelings:
        # The rules look for this job.
        - {action: replace, targetLabel: job, replacement: batchsight}
        # Counters outlive the pod, so their series must not bear its name or address.
        - {action: replace, targetLabel: instance, replacement: {{ include "batchsight.serviceAddress" . | quote }}}
        - {action: labeldrop, regex: pod}
        {{- with .Values.serviceMonitor.relabelings }}{{ toYaml . | nindent 8 }}{{ end }}
      {{- merge dict .Values.serviceMonitor.endpoint (dict "scheme" (include "batchsight.scheme" .Values.cluster)) | toYaml | nindent 6 }}
{{- end }}
