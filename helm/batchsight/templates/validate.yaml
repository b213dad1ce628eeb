{{- /* Mistakes that span several values, which values.schema.json would report obscurely. */}}
{{- with .Values }}
{{- if and .cluster.enabled (not .cluster.scheduler) (not .cluster.slurmrestd.url) }}
  {{- fail "Set cluster.slurmrestd.url; or cluster.scheduler, if the image holds its commands; or cluster.enabled=false for only rules, dashboards and outside targets." }}
{{- end }}
{{- if and .scrapeConfig.enabled (not .scrapeConfig.targets) (not (and .scrapeConfig.nodes.enabled .cluster.enabled)) }}
  {{- fail "scrapeConfig has nothing to scrape: set scrapeConfig.targets." }}
{{- end }}
{{- if and .node.enabled .podMonitor.enabled .cluster.enabled .scrapeConfig.enabled .scrapeConfig.nodes.enabled }}
  {{- fail "podMonitor and scrapeConfig.nodes would both scrape each node: enable one." }}
{{- end }}
{{- range $name, $role := pick . "cluster" "node" }}
  {{- if and $role.webConfig.tls (not $role.webConfig.secretName) }}
    {{- fail (printf "%s.webConfig.tls needs %s.webConfig.secretName." $name $name) }}
  {{- end }}
{{- end }}
{{- end }}
