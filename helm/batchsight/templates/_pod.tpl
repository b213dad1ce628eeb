{{/*
The pod template of either role. Takes root, component (the role's section of the values),
annotations, and what is the role's own: pod, a pod spec with one container.
*/}}
{{- define "batchsight.pod" -}}
{{- $role := get .root.Values .component }}
{{- $own := first .pod.containers }}
{{- $args := append $own.args (printf "--web.listen-address=:%d" (int $role.port)) }}
{{- $mounts := append $own.volumeMounts (dict "name" "tmp" "mountPath" "/tmp") }}
{{- $volumes := append .pod.volumes (dict "name" "tmp" "emptyDir" dict) }}
{{- with $role.webConfig.secretName }}
  {{- $args = append $args "--web.config.file=/etc/batchsight/web/web.yml" }}
  {{- $mounts = append $mounts (dict "name" "web" "mountPath" "/etc/batchsight/web" "readOnly" true) }}
  {{- $volumes = append $volumes (dict "name" "web" "secret" (dict "secretName" .)) }}
{{- end -}}
metadata:
  labels: {{- include "batchsight.labels" (dict "root" .root "component" .component "labels" $role.podLabels) | nindent 4 }}
  {{- with merge dict (default dict .annotations) $role.podAnnotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  serviceAccountName: {{ include "batchsight.serviceAccountName" .root | quote }}
  automountServiceAccountToken: false
  # A Service named slurm would otherwise set SLURM_ variables, which Slurm's commands read.
  enableServiceLinks: false
  {{- $optional := merge
        (omit .pod "containers" "volumes")
        (pick $role "initContainers" "nodeSelector" "affinity" "tolerations" "hostAliases" "priorityClassName" "runtimeClassName")
        (dict "securityContext" $role.podSecurityContext "imagePullSecrets" .root.Values.imagePullSecrets) }}
  {{- range $key, $value := $optional }}
  {{- with $value }}{{ dict $key . | toYaml | nindent 2 }}{{ end }}
  {{- end }}
  containers:
    - name: batchsight
      image: {{ include "batchsight.image" .root | quote }}
      imagePullPolicy: {{ .root.Values.image.pullPolicy }}
      args: {{- concat $args $role.extraArgs | toYaml | nindent 8 }}
      ports:
        - {name: metrics, containerPort: {{ $role.port }}, protocol: TCP}
      {{- range $probe, $path := dict "startupProbe" "/-/healthy" "livenessProbe" "/-/healthy" "readinessProbe" "/-/ready" }}
      {{- with get $role $probe }}
      {{ $probe }}:
        httpGet: {path: {{ $path }}, port: metrics, scheme: {{ include "batchsight.scheme" $role | upper }}}
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      {{- $env := $role.env }}
      {{- range $variable := $own.env }}
        {{- $isGiven := false }}
        {{- range $role.env }}{{ $isGiven = or $isGiven (eq .name $variable.name) }}{{ end }}
        {{- if not $isGiven }}{{ $env = append $env $variable }}{{ end }}
      {{- end }}
      {{- range $key, $value := merge (dict "env" $env) (pick $role "resources" "securityContext") }}
      {{- with $value }}{{ dict $key . | toYaml | nindent 6 }}{{ end }}
      {{- end }}
      volumeMounts: {{- concat $mounts $role.extraVolumeMounts | toYaml | nindent 8 }}
    {{- with $role.extraContainers }}{{ toYaml . | nindent 4 }}{{ end }}
  volumes: {{- concat $volumes $role.extraVolumes | toYaml | nindent 4 }}
{{- end }}
