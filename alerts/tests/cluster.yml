rule_files: [../rules/cluster.yml]
group_eval_order: [batchsight-cluster]
evaluation_interval: 1m

tests:
  - name: work that fits pages half an hour after the last start
    interval: 1m
    input_series:
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="a", job_id="1", reason_class="priority"}
        values: 1x200
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="b", job_id="1", reason_class="priority"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="a", job_id="1", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="b", job_id="1", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_cpus{cluster="hpc", instance="a", job_id="1"}
        values: 8+0x200
      - series: hpc_queue_nodes_idle{cluster="hpc", instance="a", queue="batch"}
        values: 2+0x200
      - series: hpc_queue_smallest_node_cpus{cluster="hpc", instance="a", queue="batch"}
        values: 16+0x200
      - series: hpc_queue_starts_jobs{cluster="hpc", instance="a", queue="batch"}
        values: 1+0x200
      - series: batchsight_source_up{cluster="hpc", instance="a", source="jobs"}
        values: 1x200
      - series: hpc_job_start_timestamp_seconds{cluster="hpc", instance="a", job_id="9"}
        values: 0+0x200
    alert_rule_test:
      - {alertname: HpcSchedulingStalled, eval_time: 29m, exp_alerts: []}
      - alertname: HpcSchedulingStalled
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc, queue: batch}
            exp_annotations:
              summary: Nothing starts, although work fits.
              description: No job has started on hpc for 30 minutes, while 1 in queue batch would fit on its idle nodes.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcschedulingstalled
              dashboard_url: http://127.0.0.1:3000/d/batchsight-queues?var-cluster=hpc&var-queue=batch

  - name: a job that lacks resources in another, full queue does not excuse it
    interval: 1m
    input_series:
      - {series: 'hpc_job_pending_reason_info{cluster="hpc", job_id="1", reason_class="priority"}', values: 1x40}
      - {series: 'hpc_job_info{cluster="hpc", job_id="1", state="pending", queue="batch"}', values: 1x40}
      - {series: 'hpc_job_cpus{cluster="hpc", job_id="1"}', values: 8x40}
      - {series: 'hpc_queue_nodes_idle{cluster="hpc", queue="batch"}', values: 100x40}
      - {series: 'hpc_queue_smallest_node_cpus{cluster="hpc", queue="batch"}', values: 16x40}
      - {series: 'hpc_queue_starts_jobs{cluster="hpc", queue="batch"}', values: 1x40}
      - {series: 'hpc_job_pending_reason_info{cluster="hpc", job_id="2", reason_class="resources"}', values: 1x40}
      - {series: 'hpc_job_info{cluster="hpc", job_id="2", state="pending", queue="large"}', values: 1x40}
      - {series: 'hpc_job_cpus{cluster="hpc", job_id="2"}', values: 8x40}
      - {series: 'hpc_queue_nodes_idle{cluster="hpc", queue="large"}', values: 0x40}
      - {series: 'hpc_queue_smallest_node_cpus{cluster="hpc", queue="large"}', values: 16x40}
      - {series: 'hpc_queue_starts_jobs{cluster="hpc", queue="large"}', values: 1x40}
      - {series: 'batchsight_source_up{cluster="hpc", source="jobs"}', values: 1x40}
    promql_expr_test:
      - expr: count by (queue) (ALERTS{alertname="HpcSchedulingStalled", alertstate="firing"})
        eval_time: 30m
        exp_samples: [{labels: '{queue="batch"}', value: 1}]

  - name: a full cluster is no stall
    interval: 1m
    input_series:
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="a", job_id="1", reason_class="priority"}
        values: 1x200
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="b", job_id="1", reason_class="priority"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="a", job_id="1", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="b", job_id="1", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_cpus{cluster="hpc", instance="a", job_id="1"}
        values: 8+0x200
      - series: hpc_queue_nodes_idle{cluster="hpc", instance="a", queue="batch"}
        values: 0+0x200
      - series: hpc_queue_smallest_node_cpus{cluster="hpc", instance="a", queue="batch"}
        values: 16+0x200
      - series: hpc_queue_starts_jobs{cluster="hpc", instance="a", queue="batch"}
        values: 1+0x200
      - series: batchsight_source_up{cluster="hpc", instance="a", source="jobs"}
        values: 1x200
    alert_rule_test:
      - {alertname: HpcSchedulingStalled, eval_time: 2h, exp_alerts: []}

  - name: nor is a queue that was stopped
    interval: 1m
    input_series:
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="a", job_id="1", reason_class="priority"}
        values: 1x200
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="b", job_id="1", reason_class="priority"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="a", job_id="1", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="b", job_id="1", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_cpus{cluster="hpc", instance="a", job_id="1"}
        values: 8+0x200
      - series: hpc_queue_nodes_idle{cluster="hpc", instance="a", queue="batch"}
        values: 2+0x200
      - series: hpc_queue_smallest_node_cpus{cluster="hpc", instance="a", queue="batch"}
        values: 16+0x200
      - series: hpc_queue_starts_jobs{cluster="hpc", instance="a", queue="batch"}
        values: 0+0x200
      - series: batchsight_source_up{cluster="hpc", instance="a", source="jobs"}
        values: 1x200
    alert_rule_test:
      - {alertname: HpcSchedulingStalled, eval_time: 2h, exp_alerts: []}

  - name: nor are nodes that are being kept for a large job
    interval: 1m
    input_series:
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="a", job_id="1", reason_class="priority"}
        values: 1x200
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="b", job_id="1", reason_class="priority"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="a", job_id="1", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="b", job_id="1", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_cpus{cluster="hpc", instance="a", job_id="1"}
        values: 8+0x200
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="a", job_id="2", reason_class="resources"}
        values: 1x200
      - series: hpc_job_pending_reason_info{cluster="hpc", instance="b", job_id="2", reason_class="resources"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="a", job_id="2", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_info{cluster="hpc", instance="b", job_id="2", state="pending", queue="batch"}
        values: 1x200
      - series: hpc_job_cpus{cluster="hpc", instance="a", job_id="2"}
        values: 64+0x200
      - series: hpc_queue_nodes_idle{cluster="hpc", instance="a", queue="batch"}
        values: 2+0x200
      - series: hpc_queue_smallest_node_cpus{cluster="hpc", instance="a", queue="batch"}
        values: 16+0x200
      - series: hpc_queue_starts_jobs{cluster="hpc", instance="a", queue="batch"}
        values: 1+0x200
      - series: batchsight_source_up{cluster="hpc", instance="a", source="jobs"}
        values: 1x200
    alert_rule_test:
      - {alertname: HpcSchedulingStalled, eval_time: 2h, exp_alerts: []}

  - name: two of four nodes down page once
    interval: 1m
    input_series:
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n0", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n0", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n0", state="down", power="on"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n1", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n1", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n1", state="unknown", power="on"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n2", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n2", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n2", state="up", power="on"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n3", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n3", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n3", state="up", power="on"}
        values: 1x200
    alert_rule_test:
      - {alertname: HpcQueueNodesDown, eval_time: 9m, exp_alerts: []}
      - alertname: HpcQueueNodesDown
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc, queue: batch}
            exp_annotations:
              summary: A quarter or more of a queue's nodes are down.
              description: 2 nodes of queue batch on hpc are down.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcqueuenodesdown
              dashboard_url: http://127.0.0.1:3000/d/batchsight-load?var-cluster=hpc&var-host_group=queue%2Fbatch

  - name: the page for nodes that are down holds through failed scrapes, and ends when they are back
    interval: 1m
    input_series:
      - {series: 'hpc_node_queue_info{cluster="hpc", node="n0", queue="batch"}', values: 1x11 stale _ _ 1x9}
      - {series: 'hpc_node_queue_info{cluster="hpc", node="n1", queue="batch"}', values: 1x11 stale _ _ 1x9}
      - {series: 'hpc_node_state{cluster="hpc", node="n0", state="down", power="on"}', values: 1x11 stale _ _ 1x4 stale}
      - {series: 'hpc_node_state{cluster="hpc", node="n1", state="down", power="on"}', values: 1x11 stale _ _ 1x9}
      - {series: 'hpc_node_state{cluster="hpc", node="n0", state="up", power="on"}', values: _x20 1x4}
    promql_expr_test:
      # Minutes 10 to 19.
      - expr: sum(count_over_time(ALERTS{alertname="HpcQueueNodesDown", alertstate="firing"}[1h]))
        eval_time: 24m
        exp_samples: [{labels: '{}', value: 10}]

  - name: one dead node, maintenance and nodes that are off page nobody
    interval: 1m
    input_series:
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n0", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n0", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n0", state="down", power="on"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n1", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n1", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n1", state="maintenance", power="on"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n2", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n2", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n2", state="drained", power="on"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n3", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n3", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n3", state="down", power="off"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="a", node="n4", queue="batch"}
        values: 1x200
      - series: hpc_node_queue_info{cluster="hpc", instance="b", node="n4", queue="batch"}
        values: 1x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n4", state="unknown", power="on"}
        values: 1x200
      - series: hpc_autoscaler_node_since_timestamp_seconds{cluster="hpc", instance="a", node="n4", activity="off"}
        values: 1x200
    alert_rule_test:
      - {alertname: HpcQueueNodesDown, eval_time: 1h, exp_alerts: []}

  - name: a node that destroys several users' jobs pages
    interval: 1m
    input_series:
      - series: hpc_node_recent_underrun_jobs{cluster="hpc", instance="a", node="n1"}
        values: 9+0x200
      - series: hpc_node_recent_finished_jobs{cluster="hpc", instance="a", node="n1"}
        values: 10+0x200
      - series: hpc_node_recent_underrun_users{cluster="hpc", instance="a", node="n1"}
        values: 3+0x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n1", state="up"}
        values: 1x200
    alert_rule_test:
      - alertname: HpcNodeDestroysJobs
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, cluster: hpc, node: n1}
            exp_annotations:
              summary: Jobs fail as soon as they start on one node.
              description: 9 jobs of several users have just failed early on n1 of hpc, which still takes more.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcnodedestroysjobs
              dashboard_url: http://127.0.0.1:3000/d/batchsight-node?var-cluster=hpc&var-node=n1

  - name: one user's bad script, a busy node and a drained one do not
    interval: 1m
    input_series:
      - series: hpc_node_recent_underrun_jobs{cluster="hpc", instance="a", node="n1"}
        values: 50+0x200
      - series: hpc_node_recent_finished_jobs{cluster="hpc", instance="a", node="n1"}
        values: 50+0x200
      - series: hpc_node_recent_underrun_users{cluster="hpc", instance="a", node="n1"}
        values: 1+0x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n1", state="up"}
        values: 1x200
      - series: hpc_node_recent_underrun_jobs{cluster="hpc", instance="a", node="n2"}
        values: 6+0x200
      - series: hpc_node_recent_finished_jobs{cluster="hpc", instance="a", node="n2"}
        values: 100+0x200
      - series: hpc_node_recent_underrun_users{cluster="hpc", instance="a", node="n2"}
        values: 3+0x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n2", state="up"}
        values: 1x200
      - series: hpc_node_recent_underrun_jobs{cluster="hpc", instance="a", node="n3"}
        values: 9+0x200
      - series: hpc_node_recent_finished_jobs{cluster="hpc", instance="a", node="n3"}
        values: 9+0x200
      - series: hpc_node_recent_underrun_users{cluster="hpc", instance="a", node="n3"}
        values: 3+0x200
      - series: hpc_node_state{cluster="hpc", instance="a", node="n3", state="drained"}
        values: 1x200
    alert_rule_test:
      - {alertname: HpcNodeDestroysJobs, eval_time: 1m, exp_alerts: []}

  - name: a long wait counts only while the job is free to start
    interval: 1m
    input_series:
      - series: hpc_pending_oldest_eligible_timestamp_seconds{cluster="hpc", instance="a", queue="batch", reason_class="priority"}
        values: -169200+0x200
      - series: hpc_pending_oldest_eligible_timestamp_seconds{cluster="hpc", instance="a", queue="long", reason_class="limit"}
        values: -900000+0x200
    alert_rule_test:
      - {alertname: HpcQueueLongWait, eval_time: 1h, exp_alerts: []}
      - alertname: HpcQueueLongWait
        eval_time: 2h
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, queue: batch}
            exp_annotations:
              summary: A job that is free to start has waited for two days.
              description: A job in queue batch on hpc has waited for 2d 1h 0m 0s.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcqueuelongwait
              dashboard_url: http://127.0.0.1:3000/d/batchsight-queues?var-cluster=hpc&var-queue=batch

  - name: without a time of eligibility, a long wait counts from submission
    interval: 1m
    input_series:
      - series: hpc_pending_longest_wait_seconds{cluster="lsf", instance="a", queue="batch", reason_class="priority"}
        values: 176400+0x10
      - series: hpc_pending_longest_wait_seconds{cluster="hpc", instance="b", queue="batch", reason_class="priority"}
        values: 176400+0x10
      - series: hpc_pending_oldest_eligible_timestamp_seconds{cluster="hpc", instance="b", queue="batch", reason_class="priority"}
        values: 0+0x10
    alert_rule_test:
      - alertname: HpcQueueLongWait
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: lsf, queue: batch}
            exp_annotations:
              summary: A job that is free to start has waited for two days.
              description: A job in queue batch on lsf has waited for 2d 1h 0m 0s.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcqueuelongwait
              dashboard_url: http://127.0.0.1:3000/d/batchsight-queues?var-cluster=lsf&var-queue=batch

  - name: GPU faults and new memory errors, but not old ones
    interval: 1m
    input_series:
      - series: hpc_gpu_fault{cluster="hpc", instance="a", node="g1", gpu="0", fault="reset_required"}
        values: 0x10 1x30
      - series: hpc_gpu_ecc_uncorrected_errors_total{cluster="hpc", instance="a", node="g1", gpu="1"}
        values: 4+0x10 5+0x30
    alert_rule_test:
      - {alertname: HpcGpuFault, eval_time: 10m, exp_alerts: []}
      - alertname: HpcGpuFault
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, node: g1, gpu: '0', fault: reset_required}
            exp_annotations:
              summary: A GPU needs attention.
              description: GPU 0 of g1 on hpc reports reset_required.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcgpufault
              dashboard_url: http://127.0.0.1:3000/d/batchsight-node?var-cluster=hpc&var-node=g1
          - exp_labels: {severity: warning, cluster: hpc, node: g1, gpu: '1', fault: uncorrected_errors}
            exp_annotations:
              summary: A GPU needs attention.
              description: GPU 1 of g1 on hpc reports uncorrected_errors.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcgpufault
              dashboard_url: http://127.0.0.1:3000/d/batchsight-node?var-cluster=hpc&var-node=g1

  - name: an XID error of the hardware warns for an hour and names the job, and one of the program does not
    interval: 1m
    input_series:
      - {series: 'hpc_gpu_xid_last_timestamp_seconds{cluster="hpc", node="g1", gpu="0", xid="79", job_id="7"}', values: _x5 290x10 stale}
      - {series: 'hpc_gpu_xid_last_timestamp_seconds{cluster="hpc", node="g1", gpu="1", xid="13", job_id="8"}', values: _x5 290x59}
    alert_rule_test:
      - {alertname: HpcGpuXidError, eval_time: 4m, exp_alerts: []}
      - alertname: HpcGpuXidError
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: warning, cluster: hpc, node: g1, gpu: '0', xid: '79', job_id: '7'}
            exp_annotations:
              summary: A GPU has reported a hardware error.
              description: GPU 0 of g1 on hpc reported XID 79 while job 7 ran on it.
              runbook_url: http://127.0.0.1:10341/runbooks#hpcgpuxiderror
              dashboard_url: http://127.0.0.1:3000/d/batchsight-node?var-cluster=hpc&var-node=g1
      - {alertname: HpcGpuXidError, eval_time: 66m, exp_alerts: []}
