{{- define "batchsight.nodePod" -}}
hostPID: true
hostNetwork: true
containers:
  - args: [node, --path.procfs=/host/proc, --path.sysfs=/host/sys, --path.rootfs=/host/root]
    {{- if .Values.node.nvidia }}
    env:
      - {name: NVIDIA_VISIBLE_DEVICES, value: all}
      - {name: NVIDIA_DRIVER_CAPABILITIES, value: utility}
    {{- end }}
    volumeMounts:
      - {name: proc, mountPath: /host/proc, readOnly: true}
      - {name: sys, mountPath: /host/sys, readOnly: true, mountPropagation: HostToContainer}
      - {name: root, mountPath: /host/root, readOnly: true, mountPropagation: HostToContainer}
volumes:
  - {name: proc, hostPath: {path: /proc}}
  - {name: sys, hostPath: {path: /sys}}
  - {name: root, hostPath: {path: /}}
{{- end }}

{{- if .Values.node.enabled }}
{{- $context := dict "root" . "component" "node" }}
apiVersion: apps/v1
kind: DaemonSet
{{ include "batchsight.metadata" (merge (dict "suffix" "node") (pick .Values.node "annotations") $context) }}
spec:
  updateStrategy: {{- toYaml .Values.node.updateStrategy | nindent 4 }}
  selector:
    matchLabels: {{- include "batchsight.selectorLabels" $context | nindent 6 }}
  {{- $own := dict "pod" (include "batchsight.nodePod" . | fromYaml) }}
  template: {{- include "batchsight.pod" (merge $own $context) | nindent 4 }}
{{- end }}
