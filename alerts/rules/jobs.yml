# No alert has a `for`: the windows and thresholds are in batchsight's own configuration.
groups:
  - name: batchsight-jobs
    rules:
      - alert: HpcJobIdle
        expr: hpc:job_exception{exception="idle"} and on (cluster, job_id) hpc:job_critical_info
        labels:
          severity: critical
        annotations: &idle
          summary: A running job is doing no work.
          description: >-
            Job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }}{{ with $labels.queue }}
            in queue {{ . }}{{ end }} on {{ $labels.cluster }} has used next to no CPU time for its whole
            idle window.
            {{- with printf "last_over_time(hpc_job_exception_seconds{cluster=%q, job_id=%q, exception=%q}[20m])"
            (or $labels.cluster "") (or $labels.job_id "") (or $labels.exception "") | query }}{{ $job := first . }}
            {{- with label "name" $job }} Its name is {{ printf "%q" . }}.{{ end }}
            {{- with label "size" $job }} It holds {{ . }}.{{ end }}
            {{- with label "nodes" $job }} It runs on {{ . }}.{{ end }}
            {{- with value $job }} This has lasted for at least {{ humanizeDuration . }}.{{ end }}{{ end }}
            {{- with printf "last_over_time(hpc_job_blocked_jobs{cluster=%q, job_id=%q}[20m])" (or $labels.cluster "") (or $labels.job_id "") | query }}
            Pending jobs that need what it holds: {{ . | first | value }}.{{ end }}
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcjobidle
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-job?var-cluster={{ or $labels.cluster "" | urlquery }}&var-job_id={{ or $labels.job_id "" | urlquery }}

      - alert: HpcJobIdle
        expr: hpc:job_exception{exception="idle"} unless on (cluster, job_id) hpc:job_critical_info
        labels:
          severity: warning
        annotations: *idle

      - alert: HpcJobOverrun
        expr: hpc:job_exception{exception="overrun"} and on (cluster, job_id) hpc:job_critical_info
        labels:
          severity: critical
        annotations: &overrun
          summary: A job is running for longer than it may.
          description: >-
            Job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }}{{ with $labels.queue }}
            in queue {{ . }}{{ end }} on {{ $labels.cluster }} has run past its time limit or its
            queue's threshold.
            {{- with printf "last_over_time(hpc_job_exception_seconds{cluster=%q, job_id=%q, exception=%q}[20m])"
            (or $labels.cluster "") (or $labels.job_id "") (or $labels.exception "") | query }}{{ $job := first . }}
            {{- with label "name" $job }} Its name is {{ printf "%q" . }}.{{ end }}
            {{- with label "size" $job }} It holds {{ . }}.{{ end }}
            {{- with label "nodes" $job }} It runs on {{ . }}.{{ end }}
            {{- with value $job }} This has lasted for at least {{ humanizeDuration . }}.{{ end }}{{ end }}
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcjoboverrun
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-job?var-cluster={{ or $labels.cluster "" | urlquery }}&var-job_id={{ or $labels.job_id "" | urlquery }}

      - alert: HpcJobOverrun
        expr: hpc:job_exception{exception="overrun"} unless on (cluster, job_id) hpc:job_critical_info
        labels:
          severity: warning
        annotations: *overrun

      # A job that does no work at all has HpcJobIdle. The last count stands while the verdict is held.
      - alert: HpcJobGpuIdle
        expr: |
          hpc:job_exception{exception="idle_gpu"} * on (cluster, job_id) group_left () (
            max by (cluster, job_id) (hpc_job_idle_gpus)
            or max by (cluster, job_id) (last_over_time(hpc_job_idle_gpus[20m])))
          unless on (cluster, job_id) hpc:job_exception{exception="idle"}
        labels:
          severity: warning
        annotations:
          summary: A job holds a GPU that it does not use.
          description: >-
            Job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }}{{ with $labels.queue }}
            in queue {{ . }}{{ end }} on {{ $labels.cluster }} has left {{ $value }} of its GPUs unused.
            {{- with printf "last_over_time(hpc_job_exception_seconds{cluster=%q, job_id=%q, exception=%q}[20m])"
            (or $labels.cluster "") (or $labels.job_id "") (or $labels.exception "") | query }}{{ $job := first . }}
            {{- with label "name" $job }} Its name is {{ printf "%q" . }}.{{ end }}
            {{- with label "size" $job }} It holds {{ . }}.{{ end }}
            {{- with label "nodes" $job }} It runs on {{ . }}.{{ end }}
            {{- with value $job }} This has lasted for at least {{ humanizeDuration . }}.{{ end }}{{ end }}
            {{- with printf "last_over_time(hpc_job_blocked_jobs{cluster=%q, job_id=%q}[20m])" (or $labels.cluster "") (or $labels.job_id "") | query }}
            Pending jobs that need what it holds: {{ . | first | value }}.{{ end }}
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcjobgpuidle
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-job?var-cluster={{ or $labels.cluster "" | urlquery }}&var-job_id={{ or $labels.job_id "" | urlquery }}

      - alert: HpcJobStuck
        expr: hpc:job_exception{exception="stuck"}
        labels:
          severity: warning
        annotations:
          summary: The scheduler cannot finish with a job.
          description: >-
            Job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }}{{ with $labels.queue }}
            in queue {{ . }}{{ end }} on {{ $labels.cluster }} is stuck in ending, or on a host that
            does not answer.
            {{- with printf "last_over_time(hpc_job_exception_seconds{cluster=%q, job_id=%q, exception=%q}[20m])"
            (or $labels.cluster "") (or $labels.job_id "") (or $labels.exception "") | query }}{{ $job := first . }}
            {{- with label "name" $job }} Its name is {{ printf "%q" . }}.{{ end }}
            {{- with label "size" $job }} It holds {{ . }}.{{ end }}
            {{- with label "nodes" $job }} It runs on {{ . }}.{{ end }}
            {{- with value $job }} This has lasted for at least {{ humanizeDuration . }}.{{ end }}{{ end }}
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcjobstuck
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-job?var-cluster={{ or $labels.cluster "" | urlquery }}&var-job_id={{ or $labels.job_id "" | urlquery }}

      - alert: HpcUnderrunBurst
        expr: |
          round(max by (cluster, queue, user) (
            sum by (job, instance, cluster, queue, user) (increase(hpc_underrun_jobs_total[15m])))) >= 20
        labels:
          severity: warning
        annotations:
          summary: Many jobs fail as soon as they start.
          description: >-
            About {{ $value }} jobs{{ with $labels.user }} of {{ . }}{{ end }}{{ with $labels.queue }}
            in queue {{ . }}{{ end }} on {{ $labels.cluster }} have failed early in the last 15 minutes.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcunderrunburst
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-jobs?var-cluster={{ or $labels.cluster "" | urlquery }}{{ with $labels.queue }}&var-queue={{ . | urlquery }}{{ end }}{{ with $labels.user }}&var-user={{ . | urlquery }}{{ end }}
