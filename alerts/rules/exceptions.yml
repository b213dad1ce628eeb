# The exporter judges the jobs; these rules merge its verdicts and hold them while it cannot. See
# docs/exceptions.md. No result has the scrape target's labels, so two exporters give one series.
groups:
  - name: batchsight-exceptions
    rules:
      # The time, while an exporter's verdicts are current: for the cluster, for each verdict that
      # raises an alert, and for each critical job. Those with the cluster's last time are the ones to hold.
      # A rule that read its own last value instead would flap under vmalert, which stores results late.
      - record: hpc:verdict_timestamp_seconds
        expr: |
          floor(time() * (
            group by (cluster, job_id, exception,
              queue, user, group, account, project, qos, application, job_group, license_project, department
            ) (hpc_job_exception{exception=~"idle|idle_gpu|overrun|stuck"})
            or group by (cluster, job_id) (hpc_job_critical_info)
            or group by (cluster) (batchsight_cluster_info)
          )) and on (cluster) batchsight_verdicts_current == 1

      # 14 minutes and one evaluation make a hold of at most 15.
      - record: hpc:job_critical_info
        expr: |
          group by (cluster, job_id) (hpc_job_critical_info)
          or group by (cluster, job_id) (
            max_over_time(hpc:verdict_timestamp_seconds{job_id!="", exception=""}[14m])
            >= on (cluster) group_left () max by (cluster) (max_over_time(hpc:verdict_timestamp_seconds{job_id=""}[14m]))
            unless on (cluster) batchsight_verdicts_current == 1)

      - record: hpc:job_exception
        expr: |
          group by (cluster, job_id, exception,
            queue, user, group, account, project, qos, application, job_group, license_project, department
          ) (
            hpc_job_exception
            or on (cluster, job_id, exception) (
              max_over_time(hpc:verdict_timestamp_seconds{exception!=""}[14m])
              >= on (cluster) group_left () max by (cluster) (max_over_time(hpc:verdict_timestamp_seconds{job_id=""}[14m]))
              unless on (cluster) batchsight_verdicts_current == 1))

      # Without the window, a missed scrape of the exporter with the larger count would look like a reset.
      - record: hpc:wasted_gpu_seconds_total
        expr: |
          max by (cluster, queue, user, group, account, project, qos, application, job_group, license_project, department) (
            last_over_time(hpc_wasted_gpu_seconds_total[15m]))
