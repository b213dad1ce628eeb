{{- define "batchsight.clusterPod" -}}
{{- $cluster := .Values.cluster }}
{{- $rest := $cluster.slurmrestd }}
{{- $pages := default (printf "%s://127.0.0.1:10341" (include "batchsight.scheme" $cluster)) $cluster.externalUrl }}
containers:
  - args:
      - serve
      - --config.file=/etc/batchsight/config/batchsight.yml
      - --storage.path=/var/lib/batchsight
      {{- $flags := dict "cluster" .Values.clusterName "scheduler" $cluster.scheduler "slurm.rest.url" $rest.url "slurm.rest.user" $rest.user "prometheus.url" $cluster.prometheus.url "web.external-url" $pages "grafana.url" $cluster.grafanaUrl }}
      {{- range $flag, $value := $flags }}
      {{- with $value }}
      - {{ printf "--%s=%s" $flag . | quote }}
      {{- end }}
      {{- end }}
      {{- if $rest.tokenSecret.name }}
      - --slurm.rest.token-file=/etc/batchsight/token/token
      {{- end }}
      {{- if $rest.caSecret.name }}
      - --slurm.rest.ca-file=/etc/batchsight/ca/ca
      {{- end }}
      {{- if $cluster.prometheus.loginSecret.name }}
      - --prometheus.login-file=/etc/batchsight/login/login
      {{- end }}
    {{- $secrets := dict "token" $rest.tokenSecret "ca" $rest.caSecret "login" $cluster.prometheus.loginSecret }}
    volumeMounts:
      - {name: config, mountPath: /etc/batchsight/config, readOnly: true}
      - {name: storage, mountPath: /var/lib/batchsight}
      {{- range $name, $secret := $secrets }}
      {{- if $secret.name }}
      - {name: {{ $name }}, mountPath: /etc/batchsight/{{ $name }}, readOnly: true}
      {{- end }}
      {{- end }}
volumes:
  - name: config
    configMap: {name: {{ include "batchsight.fullname" . | quote }}}
  - name: storage
    {{- if $cluster.persistence.enabled }}
    persistentVolumeClaim:
      claimName: {{ default (include "batchsight.fullname" .) $cluster.persistence.existingClaim | quote }}
    {{- else }}
    emptyDir: {}
    {{- end }}
  {{- range $name, $secret := $secrets }}
  {{- if $secret.name }}
  - name: {{ $name }}
    secret:
      secretName: {{ $secret.name | quote }}
      items: [{key: {{ $secret.key | quote }}, path: {{ $name }}}]
  {{- end }}
  {{- end }}
{{- end }}

{{- if .Values.cluster.enabled }}
{{- $context := dict "root" . "component" "cluster" }}
apiVersion: apps/v1
kind: Deployment
{{ include "batchsight.metadata" (merge (pick .Values.cluster "annotations") $context) }}
spec:
  # One ledger has one writer, and one poller is enough for a scheduler.
  replicas: 1
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "batchsight.selectorLabels" $context | nindent 6 }}
  {{- $own := dict
        "pod" (include "batchsight.clusterPod" . | fromYaml)
        "annotations" (dict "checksum/config" (toYaml .Values.cluster.config | sha256sum)) }}
  template: {{- include "batchsight.pod" (merge $own $context) | nindent 4 }}
{{- end }}
