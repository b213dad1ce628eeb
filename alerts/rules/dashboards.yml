# What the dashboards read in place of one series for each node, job or owner, so that a month of a
# large cluster stays quick. No alert depends on these.
groups:
  # `job` and `instance` stay, so that a dashboard can sum each exporter of a cluster alone.
  - name: batchsight-dashboards-workload
    interval: 1m
    rules:
      - record: hpc:queue_jobs
        expr: sum by (cluster, job, instance, queue, state) (hpc_workload_jobs)
      - record: hpc:queue_pending_jobs
        expr: sum by (cluster, job, instance, queue, reason_class) (hpc_pending_jobs)
      - record: hpc:queue_pending_cpus
        expr: sum by (cluster, job, instance, queue, reason_class) (hpc_pending_cpus)
      - record: hpc:queue_pending_gpus
        expr: sum by (cluster, job, instance, queue, reason_class) (hpc_pending_gpus)
      - record: hpc:queue_longest_eligible_wait_seconds
        expr: |
          time() - min by (cluster, queue) (hpc_pending_oldest_eligible_timestamp_seconds)
          or max by (cluster, queue) (hpc_pending_longest_wait_seconds{reason_class!~"dependency|held|begin_time"})

      # Only Slurm counts its starts. Elsewhere they are those of the jobs within the series limit.
      - record: hpc:cluster_job_starts_per_second
        expr: |
          max by (cluster) (rate(hpc_scheduler_jobs_started_total[10m]))
          or count by (cluster) (max by (cluster, job_id) (hpc_job_start_timestamp_seconds) > time() - 600) / 600
          or 0 * group by (cluster) (hpc_workload_jobs unless on (cluster, job, instance) batchsight_access_restricted)

  - name: batchsight-dashboards-jobs
    interval: 1m
    rules:
      # Each whole card of a job. A join in the panel would read the past of every card in the cluster.
      # As in the exporter's verdicts, multiprocessor activity comes before utilisation.
      - record: hpc:job_gpu_utilization_ratio
        expr: |
          hpc:job_node_gpu_info{mig=""} * on (cluster, node, gpu) group_left () (
            max by (cluster, node, gpu) (hpc_gpu_sm_active_ratio{mig=""}
              or DCGM_FI_PROF_SM_ACTIVE{cluster!="", node!="", GPU_I_ID=""} unless on (cluster, node) hpc_gpu_info)
            or hpc:gpu_utilization_ratio)

      # Exists for the five minutes after a node goes down, for each job that held it before.
      - record: hpc:job_node_failure_timestamp_seconds
        expr: |
          time() * (
            group by (cluster, node, job_id) (hpc_job_node_info offset 5m)
              and on (cluster, node) hpc_node_state{state=~"down|unknown"}
              unless on (cluster, node) hpc_node_state{state=~"down|unknown"} offset 5m
          ) * on (cluster, job_id) group_left (user, queue)
            topk by (cluster, job_id) (1, group by (cluster, job_id, user, queue) (hpc_job_info offset 5m))

  - name: batchsight-dashboards-cloud
    interval: 1m
    rules:
      - record: hpc:cloud_queue_info
        expr: |
          group by (cluster, queue, node_class) (
            hpc_node_queue_info * on (cluster, node) group_left (node_class)
              topk by (cluster, node) (1, hpc_autoscaler_node_since_timestamp_seconds))
      # A busy node's price, shared among its jobs. `payer` is the project, or else the account or group.
      - record: hpc:cloud_owner_cost_per_second
        expr: |
          sum by (cluster, node_class, payer) (
            group by (cluster, node, job_id) (hpc_job_node_info)
            / on (cluster, node) group_left (node_class) (
              topk by (cluster, node) (1, sgn(hpc_autoscaler_node_since_timestamp_seconds{activity="busy"}))
              * on (cluster, node) group_left () (max by (cluster, node) (hpc_node_jobs) > 0))
            * on (cluster, node_class) group_left () max by (cluster, node_class) (
              hpc_autoscaler_cost_total{activity="busy"} / (hpc_autoscaler_node_seconds_total > 0))
            * on (cluster, job_id) group_left (payer) label_replace(label_replace(label_replace(
              topk by (cluster, job_id) (1, group by (cluster, job_id, group, account, project) (hpc_job_info{state="running"})),
              "payer", "$1", "group", "(.+)"), "payer", "$1", "account", "(.+)"), "payer", "$1", "project", "(.+)"))

  # Each node's own figure where the node role, gmond or node_exporter has one, else the scheduler's.
  - name: batchsight-dashboards-nodes
    interval: 1m
    rules:
      - record: hpc:node_processors
        expr: hpc:host_cpus or max by (cluster, node) (hpc_node_processors or hpc_node_cpus)
      - record: hpc:node_load1
        expr: hpc:host_load1 or max by (cluster, node) (hpc_node_load1)
      - record: hpc:node_cpu_used_ratio
        expr: |
          clamp_min(1 - sum by (cluster, node) (hpc:host_cpu_ratio{mode=~"idle|iowait|steal"}), 0)
          or max by (cluster, node) (hpc_node_cpu_utilization_ratio)
          or clamp_max(hpc:node_load1 / (hpc:node_processors > 0), 1)
      - record: hpc:node_memory_bytes
        expr: hpc:host_memory_bytes or max by (cluster, node) (hpc_node_memory_bytes)
      - record: hpc:node_memory_used_bytes
        expr: |
          hpc:host_memory_used_bytes
          or max by (cluster, node) (clamp_min(hpc_node_memory_bytes - hpc_node_memory_free_bytes, 0))
      - record: hpc:node_swap_used_bytes
        expr: hpc:host_swap_used_bytes or max by (cluster, node) (hpc_node_swap_bytes - hpc_node_swap_free_bytes)

      # It carries its last value forward for as long as the node is out.
      - record: hpc:node_last_up_timestamp_seconds
        expr: |
          time() * group by (cluster, node) (hpc_node_state{state="up"})
          or (last_over_time(hpc:node_last_up_timestamp_seconds[1h]) and on (cluster, node) hpc_node_state)

      # Use, to set against what is allocated. It is unknown unless the nodes that report it hold nine
      # tenths of the allocated CPUs.
      - record: hpc:cluster_cpus_used
        expr: |
          sum by (cluster) (hpc:node_cpu_used_ratio * max by (cluster, node) (hpc_node_cpus))
            and sum by (cluster) (hpc_node_cpus_allocated and on (cluster, node) hpc:node_cpu_used_ratio)
              >= 0.9 * sum by (cluster) (hpc_node_cpus_allocated)
      - record: hpc:cluster_memory_used_bytes
        expr: |
          sum by (cluster) (hpc:node_memory_used_bytes and on (cluster, node) hpc_node_state)
            and sum by (cluster) (hpc_node_cpus_allocated and on (cluster, node) hpc:node_memory_used_bytes)
              >= 0.9 * sum by (cluster) (hpc_node_cpus_allocated)
      - record: hpc:cluster_gpus_used
        expr: |
          sum by (cluster) (
            max by (cluster, node, gpu) (hpc_gpu_sm_active_ratio{mig=""}
              or DCGM_FI_PROF_SM_ACTIVE{cluster!="", node!="", GPU_I_ID=""} unless on (cluster, node) hpc_gpu_info)
            or hpc:gpu_utilization_ratio)
      - record: hpc:cluster_gpu_power_watts
        expr: sum by (cluster) (hpc:gpu_power_watts)

      # `host_group` is `all`, or the kind and the name: `queue/gpu`, `pattern/rack1`.
      - record: hpc:host_group_member
        expr: |
          group by (cluster, node, host_group) (label_join(hpc_node_host_group_info, "host_group", "/", "kind", "host_group"))
          or group by (cluster, node, host_group) (label_replace(hpc:node_processors, "host_group", "all", "", ""))

      # A join has only one side of many, so each figure needs its own, and each is costly: add one only for
      # a graph. `load_processors` and `cpu_processors` are those of the nodes that report, as divisors.
      - record: hpc:host_group_count
        expr: |
          label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:node_load1), "figure", "load1", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_processes_running), "figure", "processes_running", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (hpc:node_processors and hpc:node_load1)), "figure", "load_processors", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (hpc:node_processors and hpc:node_cpu_used_ratio)), "figure", "cpu_processors", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (hpc:node_processors * hpc:node_cpu_used_ratio)), "figure", "processors_used", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            max by (cluster, node) (hpc_node_cpus_allocated)), "figure", "cpus_allocated", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            sum by (cluster, node) (hpc:gpu_utilization_ratio)), "figure", "gpus_used", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            count by (cluster, node) (hpc:gpu_utilization_ratio)), "figure", "gpus", "", "")

      - record: hpc:host_group_bytes
        expr: |
          label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (hpc:node_memory_bytes and hpc:node_memory_used_bytes)), "figure", "memory_bytes", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:node_memory_used_bytes), "figure", "memory_used_bytes", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:node_swap_used_bytes), "figure", "swap_used_bytes", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (hpc:host_memory_cached_bytes - hpc:host_memory_shared_bytes or hpc:host_memory_cached_bytes)), "figure", "memory_droppable_bytes", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_memory_buffers_bytes), "figure", "memory_buffers_bytes", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_filesystem_bytes), "figure", "filesystem_bytes", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_filesystem_available_bytes), "figure", "filesystem_available_bytes", "", "")

      - record: hpc:host_group_per_second
        expr: |
          label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_network_received_bytes_per_second), "figure", "network_received_bytes_per_second", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_network_sent_bytes_per_second), "figure", "network_sent_bytes_per_second", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_network_received_packets_per_second), "figure", "network_received_packets_per_second", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_network_sent_packets_per_second), "figure", "network_sent_packets_per_second", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_infiniband_received_bytes_per_second), "figure", "infiniband_received_bytes_per_second", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_infiniband_sent_bytes_per_second), "figure", "infiniband_sent_bytes_per_second", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_disk_read_bytes_per_second), "figure", "disk_read_bytes_per_second", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            hpc:host_disk_written_bytes_per_second), "figure", "disk_written_bytes_per_second", "", "")

      # Processors by what they do.
      - record: hpc:host_group_processors
        expr: |
          label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (sum by (cluster, node) (hpc:host_cpu_ratio{mode=~"user|nice|guest|guest_nice"}) * hpc:host_cpus)), "mode", "user", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (sum by (cluster, node) (hpc:host_cpu_ratio{mode=~"system|irq|softirq"}) * hpc:host_cpus)), "mode", "system", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (sum by (cluster, node) (hpc:host_cpu_ratio{mode="iowait"}) * hpc:host_cpus)), "mode", "iowait", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (sum by (cluster, node) (hpc:host_cpu_ratio{mode="steal"}) * hpc:host_cpus)), "mode", "steal", "", "")
          or label_replace(sum by (cluster, host_group) (hpc:host_group_member * on (cluster, node) group_left ()
            (sum by (cluster, node) (hpc:host_cpu_ratio{mode="idle"}) * hpc:host_cpus)), "mode", "idle", "", "")

  # Copies of the series that there is one of for each owner or bucket, with an eighth of the samples. A
  # counter's copy is its recent least, so that it keeps the zero with which a new series starts.
  - name: batchsight-dashboards-coarse
    interval: 4m
    rules:
      - {record: 'hpc:workload_jobs', expr: hpc_workload_jobs}
      - {record: 'hpc:workload_cpus', expr: hpc_workload_cpus}
      - {record: 'hpc:workload_memory_used_bytes', expr: hpc_workload_memory_used_bytes}
      - {record: 'hpc:workload_largest_memory_used_bytes', expr: hpc_workload_largest_memory_used_bytes}
      - {record: 'hpc:workload_swap_used_bytes', expr: hpc_workload_swap_used_bytes}
      - {record: 'hpc:disk_used_bytes', expr: hpc_disk_used_bytes}
      - record: hpc:usage_cpu_allocated_seconds_total
        expr: min_over_time(hpc_usage_cpu_allocated_seconds_total[5m])
      - record: hpc:usage_cpu_used_seconds_total
        expr: min_over_time(hpc_usage_cpu_used_seconds_total[5m])
      - record: hpc:usage_gpu_allocated_seconds_total
        expr: min_over_time(hpc_usage_gpu_allocated_seconds_total[5m])
      - record: hpc:usage_service_units_total
        expr: min_over_time(hpc_usage_service_units_total[5m])
      - record: hpc:usage_cost_total
        expr: min_over_time(hpc_usage_cost_total[5m])
      - record: hpc:finished_jobs_total
        expr: min_over_time(hpc_finished_jobs_total[5m])
      - record: hpc:finished_waited_seconds_total
        expr: min_over_time(hpc_finished_waited_seconds_total[5m])
      - record: hpc:finished_measured_memory_used_byte_seconds_total
        expr: min_over_time(hpc_finished_measured_memory_used_byte_seconds_total[5m])
      - record: hpc:finished_measured_memory_allocated_byte_seconds_total
        expr: min_over_time(hpc_finished_measured_memory_allocated_byte_seconds_total[5m])
      - record: hpc:wasted_cpu_seconds_total
        expr: min_over_time(hpc_wasted_cpu_seconds_total[5m])
      - record: hpc:wasted_memory_byte_seconds_total
        expr: min_over_time(hpc_wasted_memory_byte_seconds_total[5m])

  - name: batchsight-dashboards-coarse-scheduling
    interval: 4m
    rules:
      - record: hpc:scheduler_user_rpcs_total
        expr: min_over_time(hpc_scheduler_user_rpcs_total[5m])
      - record: hpc:usage_energy_joules_total
        expr: min_over_time(hpc_usage_energy_joules_total[5m])
      - record: hpc:blocking_waste_cpu_seconds_total
        expr: min_over_time(hpc_blocking_waste_cpu_seconds_total[5m])
      - record: hpc:pending_seconds_total
        expr: min_over_time(hpc_pending_seconds_total[5m])
      - record: hpc:finished_wait_seconds_bucket
        expr: min_over_time(hpc_finished_wait_seconds_bucket[5m])
