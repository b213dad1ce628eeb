// For each alert, what an exporter serves with and without the fault. A page is `[name, labels, value]`
// for each series; `time` is in seconds, and `faulty` is for how many of those the fault has lasted.

/** What a healthy exporter serves. */
export const healthyPage = (time) => [
  ['batchsight_build_info', { version: '1' }, 1],
  ['batchsight_cluster_info', { scheduler: 'slurm' }, 1],
  ...['jobs', 'accounting'].flatMap((source) => [
    ['batchsight_source_up', { source }, 1],
    ['batchsight_source_interval_seconds', { source }, 30],
    ['batchsight_source_last_success_timestamp_seconds', { source }, time],
  ]),
  ['batchsight_verdicts_current', {}, 1],
  ['hpc_pending_jobs', { reason_class: 'other' }, 0],
];

const queue = { queue: 'batch' };
const job = { job_id: '7' };
const spot = { node_class: 'spot' };

const verdict = (exception, more = []) => ({
  page: ({ has }) => (has ? [['hpc_job_exception', { ...job, ...queue, exception, user: 'alice' }, 1], ...more] : []),
});
const gauge = (name, labels, good, bad, more = []) => ({ page: ({ has }) => [[name, labels, has ? bad : good], ...more] });
const slow = (alert) => ({ ...alert, isSlow: true });
const ofOneExporter = (alert) => ({ ...alert, isOfExporter: true });

/**
 * `page` adds to the healthy one, or replaces its series. An alert that `isOfExporter` fires for each faulty exporter.
 * With `ofNode`, those series come from a node's own target. One that `isSlow` takes an hour to begin or to end.
 */
export const CASES = {
  HpcJobIdle: verdict('idle', [['hpc_job_critical_info', job, 1]]),
  HpcJobOverrun: verdict('overrun'),
  HpcJobStuck: verdict('stuck'),
  HpcJobGpuIdle: verdict('idle_gpu', [['hpc_job_idle_gpus', job, 1]]),
  HpcUnderrunBurst: { page: ({ faulty }) => [['hpc_underrun_jobs_total', { ...queue, user: 'alice' }, faulty / 15]] },
  HpcSchedulingStalled: {
    page: ({ has }) => [
      ['hpc_queue_nodes_idle', queue, 2],
      ['hpc_queue_smallest_node_cpus', queue, 16],
      ['hpc_queue_starts_jobs', queue, 1],
      ['hpc_job_cpus', job, 8],
      ['hpc_job_info', { ...job, ...queue, state: has ? 'pending' : 'running' }, 1],
      ...(has ? [['hpc_job_pending_reason_info', { ...job, reason_class: 'priority' }, 1]] : []),
    ],
  },
  HpcQueueNodesDown: {
    page: ({ has }) =>
      ['n1', 'n2'].flatMap((node) => [
        ['hpc_node_queue_info', { ...queue, node }, 1],
        ['hpc_node_state', { node, power: 'on', state: has ? 'down' : 'up' }, 1],
      ]),
  },
  HpcNodeDestroysJobs: {
    page: ({ has }) => [
      ['hpc_node_state', { node: 'n1', power: 'on', state: 'up' }, 1],
      ...(has ? ['underrun_jobs', 'finished_jobs', 'underrun_users'] : []).map((name) => [`hpc_node_recent_${name}`, { node: 'n1' }, 9]),
    ],
  },
  HpcQueueLongWait: {
    page: ({ has }) => (has ? [['hpc_pending_oldest_eligible_timestamp_seconds', { ...queue, reason_class: 'priority' }, -2e5]] : []),
  },
  HpcGpuFault: { ofNode: ({ has }) => [['hpc_gpu_fault', { gpu: '0', fault: 'unresponsive' }, Number(has)]] },
  HpcGpuXidError: slow({ ofNode: ({ faulty }) => [['hpc_gpu_xid_last_timestamp_seconds', { gpu: '0', xid: '79' }, faulty - 60]] }),
  HpcLicensesExhausted: slow(gauge('hpc_license_tokens_free', { license: 'cfd' }, 2, 0, [
    ['hpc_license_tokens', { license: 'cfd' }, 4],
    ['hpc_pending_jobs', { reason_class: 'license' }, 3],
  ])),
  HpcDiskQuotaLow: gauge('hpc_disk_used_bytes', { user: 'alice' }, 5, 95, [['hpc_disk_soft_limit_bytes', { user: 'alice' }, 100]]),
  HpcBudgetLow: gauge('hpc_budget_used', { budget: 'grant' }, 5, 95, [['hpc_budget_limit', { budget: 'grant' }, 100]]),
  HpcCloudStartsFailing: {
    isSlow: true,
    page: ({ faulty }) => [
      ['hpc_autoscaler_events_total', { ...spot, event: 'start_failed' }, Math.floor(faulty / 300)],
      ['hpc_autoscaler_events_total', { ...spot, event: 'ready' }, 0],
    ],
  },
  HpcCloudNodesIdle: {
    page: ({ has }) => [
      ['hpc_autoscaler_nodes', { ...spot, activity: 'idle' }, Number(has)],
      ['hpc_autoscaler_node_since_timestamp_seconds', { ...spot, node: 'c1', activity: has ? 'idle' : 'busy' }, -4000],
    ],
  },
  HpcAccountingBehind: slow(gauge('batchsight_ledger_progress_ratio', {}, 1, 0.5)),
  BatchsightSeriesBudgetReached: slow(gauge('batchsight_budget_omitted', { budget: 'jobs' }, 0, 12)),
  HpcSchedulerUnreachable: gauge('batchsight_source_up', { source: 'jobs' }, 1, 0),
  BatchsightNodeEvidenceUnread: {
    ...gauge('batchsight_evidence_nodes', {}, 1, 0),
    ofNode: ({ time }) => [['hpc_job_node_cpu_used_seconds_total', job, time]],
  },
  BatchsightClusterLabelReplaced: { replacesName: true },
  BatchsightSourceFailing: ofOneExporter(gauge('batchsight_source_up', { source: 'accounting' }, 1, 0)),
  BatchsightAccessRestricted: ofOneExporter({ page: ({ has }) => (has ? [['batchsight_access_restricted', {}, 1]] : []) }),
  BatchsightDataStale: ofOneExporter({
    page: ({ has, time }) => [['batchsight_source_last_success_timestamp_seconds', { source: 'accounting' }, time - (has ? 900 : 0)]],
  }),
  BatchsightDown: ofOneExporter({ isDown: true }),
};
