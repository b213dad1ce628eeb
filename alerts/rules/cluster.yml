# Each figure is taken with `max`, so that two exporters of a cluster never double it.
# docs/alerts.md explains the windows and the zeros, which hold an alert through a gap in the data.
groups:
  - name: batchsight-cluster
    rules:
      # 1 for a waiting job that would fit on the wholly idle nodes of an open queue, and else 0.
      - record: hpc:pending_job_fits
        expr: |
          (
            group by (cluster, job_id, reason_class) (
              hpc_job_pending_reason_info{reason_class=~"resources|priority|other"})
            * on (cluster, job_id) group_left (queue) topk by (cluster, job_id) (1, hpc_job_info{state="pending"})
            * on (cluster, job_id) group_left max by (cluster, job_id) (hpc_job_cpus)
          ) <= bool on (cluster, queue) group_left max by (cluster, queue) (
            hpc_queue_nodes_idle * hpc_queue_smallest_node_cpus * hpc_queue_starts_jobs)

      # A job that the scheduler says lacks resources is taken at its word, and idle nodes may be being kept for
      # it.
      - record: hpc:queue_stalled_jobs
        expr: |
          (
            count by (cluster, queue) (
              hpc:pending_job_fits{reason_class!="resources"} == 1 unless on (cluster, job_id) hpc_job_gpus > 0)
            unless on (cluster) (
              hpc:pending_job_fits{reason_class="resources"} == 0 and on (cluster, queue) hpc_queue_nodes_idle > 0)
            unless on (cluster) hpc_job_start_timestamp_seconds > time() - 900
            unless on (cluster) increase(hpc_scheduler_jobs_started_total[15m]) > 0
            or 0 * group by (cluster, queue) (hpc_queue_nodes_idle)
          ) and on (cluster) batchsight_source_up{source="jobs"} == 1

      - alert: HpcSchedulingStalled
        expr: last_over_time(hpc:queue_stalled_jobs[14m]) > 0
        for: 15m
        labels:
          severity: critical
        annotations:
          summary: Nothing starts, although work fits.
          description: >-
            No job has started on {{ $labels.cluster }} for 30 minutes, while {{ $value }} in queue
            {{ $labels.queue }} would fit on its idle nodes.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcschedulingstalled
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-queues?var-cluster={{ or $labels.cluster "" | urlquery }}&var-queue={{ or $labels.queue "" | urlquery }}

      # Not nodes that are drained, in maintenance, or off by the scheduler's or the autoscaler's word.
      - record: hpc:queue_many_nodes_down
        expr: |
          count by (cluster, queue) (
            group by (cluster, queue, node) (hpc_node_queue_info)
            and on (cluster, node) hpc_node_state{state=~"down|unknown", power="on"}
            unless on (cluster, node) hpc_autoscaler_node_since_timestamp_seconds{activity=~"off|booting|stopping"}
          ) >= 2 >= 0.25 * count by (cluster, queue) (
            group by (cluster, queue, node) (hpc_node_queue_info) and on (cluster, node) hpc_node_state{power="on"})
          or 0 * group by (cluster, queue) (hpc_node_queue_info)

      - alert: HpcQueueNodesDown
        expr: last_over_time(hpc:queue_many_nodes_down[14m]) > 0
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: A quarter or more of a queue's nodes are down.
          description: >-
            {{ $value }} nodes of queue {{ $labels.queue }} on {{ $labels.cluster }} are down.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcqueuenodesdown
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-load?var-cluster={{ or $labels.cluster "" | urlquery }}&var-host_group=queue%2F{{ or $labels.queue "" | urlquery }}

      # Only a node that has lately had a count gets a zero.
      - record: hpc:node_destroyed_jobs
        expr: |
          max by (cluster, node) (
            hpc_node_recent_underrun_jobs >= 5
            and hpc_node_recent_underrun_jobs >= 0.8 * hpc_node_recent_finished_jobs
            and hpc_node_recent_underrun_users >= 2)
          and on (cluster, node) hpc_node_state{state="up"}
          or 0 * (last_over_time(hpc:node_destroyed_jobs[14m]) > 0)
            and on (cluster, node) hpc_node_state
            and on (cluster) batchsight_source_up{source="accounting"} == 1

      - alert: HpcNodeDestroysJobs
        expr: last_over_time(hpc:node_destroyed_jobs[14m]) > 0
        labels:
          severity: critical
        annotations:
          summary: Jobs fail as soon as they start on one node.
          description: >-
            {{ $value }} jobs of several users have just failed early on {{ $labels.node }} of
            {{ $labels.cluster }}, which still takes more.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcnodedestroysjobs
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-node?var-cluster={{ or $labels.cluster "" | urlquery }}&var-node={{ or $labels.node "" | urlquery }}

      # Where the scheduler does not say since when a job is free to start, since its submission.
      - record: hpc:queue_longest_resource_wait_seconds
        expr: |
          time() - min by (cluster, queue) (
            hpc_pending_oldest_eligible_timestamp_seconds{reason_class=~"resources|priority"})
          or max by (cluster, queue) (hpc_pending_longest_wait_seconds{reason_class=~"resources|priority"})
          or 0 * (last_over_time(hpc:queue_longest_resource_wait_seconds[14m]) > 0) and on (cluster) hpc_pending_jobs

      - alert: HpcQueueLongWait
        expr: last_over_time(hpc:queue_longest_resource_wait_seconds[14m]) > 48 * 3600
        labels:
          severity: warning
        annotations:
          summary: A job that is free to start has waited for two days.
          description: >-
            A job in queue {{ $labels.queue }} on {{ $labels.cluster }} has waited for
            {{ $value | humanizeDuration }}.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcqueuelongwait
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-queues?var-cluster={{ or $labels.cluster "" | urlquery }}&var-queue={{ or $labels.queue "" | urlquery }}

      - alert: HpcGpuFault
        expr: |
          group by (cluster, node, gpu, fault) (
            last_over_time(hpc_gpu_fault[4m]) == 1
            or label_replace(increase(hpc_gpu_ecc_uncorrected_errors_total[1h]) > 0, "fault", "uncorrected_errors", "", ""))
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A GPU needs attention.
          description: >-
            GPU {{ $labels.gpu }} of {{ $labels.node }} on {{ $labels.cluster }} reports {{ $labels.fault }}.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcgpufault
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-node?var-cluster={{ or $labels.cluster "" | urlquery }}&var-node={{ or $labels.node "" | urlquery }}

      # The codes that point at the card or its driver, and not at the program. The node keeps each for an hour.
      - alert: HpcGpuXidError
        expr: |
          max by (cluster, node, gpu, xid, job_id) (
            last_over_time(hpc_gpu_xid_last_timestamp_seconds{xid=~"48|63|64|74|79|94|95|119|120"}[1h])) > time() - 3600
        labels:
          severity: warning
        annotations:
          summary: A GPU has reported a hardware error.
          description: >-
            GPU {{ $labels.gpu }} of {{ $labels.node }} on {{ $labels.cluster }} reported XID {{ $labels.xid }}
            {{- with $labels.job_id }} while job {{ . }} ran on it{{ end }}.
          runbook_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, pages!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "pages" }}{{ else }}http://127.0.0.1:10341{{ end }}/runbooks#hpcgpuxiderror
          dashboard_url: >-
            {{ with printf "last_over_time(batchsight_links_info{cluster=%q, grafana!=''}[20m])" (or $labels.cluster "") | query }}
            {{- . | first | label "grafana" }}{{ else }}http://127.0.0.1:3000{{ end -}}
            /d/batchsight-node?var-cluster={{ or $labels.cluster "" | urlquery }}&var-node={{ or $labels.node "" | urlquery }}
