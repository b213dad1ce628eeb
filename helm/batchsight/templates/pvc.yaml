{{- $persistence := .Values.cluster.persistence }}
{{- if and .Values.cluster.enabled $persistence.enabled (not $persistence.existingClaim) }}
{{- $annotations := merge ($persistence.keep | ternary (dict "helm.sh/resource-policy" "keep") dict) $persistence.annotations }}
apiVersion: v1
kind: PersistentVolumeClaim
{{ include "batchsight.metadata" (dict "root" . "component" "cluster" "annotations" $annotations) }}
spec:
  accessModes: {{ toJson $persistence.accessModes }}
  {{- with $persistence.storageClass }}
  storageClassName: {{ eq . "-" | ternary "" . | quote }}
  {{- end }}
  resources:
    requests: {storage: {{ $persistence.size | quote }}}
{{- end }}
