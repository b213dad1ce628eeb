{{- if and .Values.serviceAccount.create (or .Values.cluster.enabled .Values.node.enabled) }}
{{- $object := include "batchsight.metadata" (dict "root" . "component" "exporter" "annotations" .Values.serviceAccount.annotations) | fromYaml }}
{{- $_ := set $object.metadata "name" (include "batchsight.serviceAccountName" .) }}
apiVersion: v1
kind: ServiceAccount
{{ toYaml $object }}
automountServiceAccountToken: false
{{- end }}
