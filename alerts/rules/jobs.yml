groups:
  - name: batchsight-jobs
    rules:
      # Without the scrape target's labels, so that two exporters of one cluster give one series.
      - record: hpc:job_exception
        expr: max without (instance, job) (hpc_job_exception)

      # No `for`: the threshold and its grace are in batchsight's own configuration.
      - alert: HpcJobOverrun
        expr: hpc:job_exception{exception="overrun"} == 1
        labels:
          severity: critical
        annotations:
          summary: A job is running for longer than it may.
          description: >-
            Job {{ $labels.job_id }}{{ with $labels.user }} of {{ . }}{{ end }}{{ with $labels.queue }}
            in queue {{ . }}{{ end }} on {{ $labels.cluster }} has run past its time limit or its
            queue's threshold.
          runbook: docs/runbooks.md#hpcjoboverrun
