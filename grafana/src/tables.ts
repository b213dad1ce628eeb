// Tables of the present state, across the chosen clusters.
import { BYTES, COUNT, DURATION } from './fields.js';
import { rowLink } from './links.js';
import { table } from './panels.js';
import { forRows, once, orZero, series, total, withLabel } from './promql.js';
import { COLOR, EXCEPTIONS, HEALTH, NODE_STATES, QUEUE_STATES } from './states.js';

const CLUSTER = {
  title: 'Cluster',
  label: 'cluster',
  pixels: 100,
  links: [rowLink('Only this cluster', 'overview', { cluster: 'Cluster' })],
};
const NONE_OR_UNKNOWN = 'None, unless a source is failing';

export const NODES_OUT = series('hpc_node_state', 'state!="up"');

const ofQueue = (metric: string) => once(series(metric), 'queue');
const jobsIn = (state: string) => total(series('hpc_workload_jobs', `state="${state}"`, 'queue!=""'), 'queue');
const cpusWaiting = (matcher: string) =>
  orZero(total(series('hpc_pending_cpus', matcher, 'queue!=""'), 'queue'), `(${jobsIn('pending')})`);

export const queuesTable = () =>
  table({
    title: 'Queues',
    description:
      'Queues can share nodes, so their nodes and CPUs do not add up to the cluster. "CPUs queued" wait for ' +
      'resources or priority; "CPUs blocked" wait for anything else, and more hardware would not start them. ' +
      'A dash is a limit that is not set or a figure that is not known.',
    absent: 'The scheduler has not listed its queues',
    width: 24,
    rows: ofQueue('hpc_queue_info'),
    sortBy: { title: 'CPUs', descending: true },
    columns: [
      CLUSTER,
      { title: 'Queue', label: 'queue' },
      {
        title: 'State',
        query: `2 * ${ofQueue('hpc_queue_accepts_jobs')} + ${ofQueue('hpc_queue_starts_jobs')}`,
        looks: QUEUE_STATES,
        pixels: 80,
      },
      { title: 'Nodes', query: ofQueue('hpc_queue_nodes'), ...COUNT, pixels: 75 },
      { title: 'Idle nodes', query: ofQueue('hpc_queue_nodes_idle'), ...COUNT },
      { title: 'CPUs', query: ofQueue('hpc_queue_cpus'), ...COUNT, pixels: 85 },
      { title: 'Idle CPUs', query: ofQueue('hpc_queue_cpus_idle'), ...COUNT },
      { title: 'Idle GPUs', query: `${ofQueue('hpc_queue_gpus_idle')} and ${ofQueue('hpc_queue_gpus')} > 0`, ...COUNT },
      { title: 'Running', query: jobsIn('running'), ...COUNT, pixels: 85 },
      { title: 'Waiting', query: jobsIn('pending'), ...COUNT, pixels: 85 },
      { title: 'CPUs queued', query: cpusWaiting('reason_class=~"resources|priority"'), ...COUNT, pixels: 115 },
      { title: 'CPUs blocked', query: cpusWaiting('reason_class!~"resources|priority"'), ...COUNT, pixels: 115 },
      { title: 'Time limit', query: ofQueue('hpc_queue_time_limit_seconds'), ...DURATION },
      { title: 'Node limit', query: ofQueue('hpc_queue_max_nodes_per_job'), ...COUNT },
      { title: 'Max CPUs/node', query: ofQueue('hpc_queue_largest_node_cpus'), ...COUNT, pixels: 130 },
      { title: 'Max RAM/node', query: ofQueue('hpc_queue_largest_node_memory_bytes'), ...BYTES, pixels: 130 },
    ],
  });

export const nodesOutTable = () =>
  table({
    title: 'Nodes out of service',
    description: 'Nodes that take no new jobs, why, and for how long. A node that is only powered off is not out.',
    absent: NONE_OR_UNKNOWN,
    width: 12,
    height: 6,
    rows: withLabel(once(NODES_OUT, 'node', 'state'), 'node', 'hpc_node_reason_info', 'reason'),
    sortBy: { title: 'Out for' },
    columns: [
      CLUSTER,
      { title: 'Node', label: 'node', pixels: 110 },
      { title: 'State', label: 'state', looks: NODE_STATES, pixels: 105 },
      { title: 'Reason', label: 'reason' },
      {
        title: 'Out for',
        query: `time() - (${forRows('hpc_node_reason_timestamp_seconds', 'node', NODES_OUT)})`,
        ...DURATION,
        pixels: 100,
      },
      { title: 'CPUs', query: forRows('hpc_node_cpus', 'node', NODES_OUT), ...COUNT, pixels: 70 },
    ],
  });

const FLAGGED = series('hpc:job_exception');

export const exceptionsTable = () =>
  table({
    title: 'Job exceptions',
    description:
      'Jobs that need a look, such as those past their time limit. Jobs beyond --metrics.max-jobs are left out ' +
      'here, but the figure in the top row counts them.',
    absent: NONE_OR_UNKNOWN,
    width: 12,
    height: 6,
    rows: once(FLAGGED, 'job_id', 'exception', 'user', 'queue'),
    sortBy: { title: 'Run time', descending: true },
    columns: [
      CLUSTER,
      { title: 'Job', label: 'job_id', pixels: 120 },
      { title: 'Exception', label: 'exception', looks: EXCEPTIONS },
      { title: 'User', label: 'user' },
      { title: 'Queue', label: 'queue' },
      { title: 'CPUs', query: forRows('hpc_job_cpus', 'job_id', FLAGGED), ...COUNT, pixels: 65 },
      { title: 'Run time', query: forRows('hpc_job_run_time_seconds', 'job_id', FLAGGED), ...DURATION, pixels: 110 },
      { title: 'Limit', query: forRows('hpc_job_time_limit_seconds', 'job_id', FLAGGED), ...DURATION },
    ],
  });

// An exporter that has never reached its scheduler knows no cluster, and is shown whichever is chosen.
const SOURCES = 'hpc:source_up{cluster=~"$cluster|"}';
const bySource = (expression: string) => `max by (instance, source) (${expression})`;
const ofSource = (expression: string) => bySource(`${expression} and on (instance, source) ${SOURCES}`);

export const sourcesTable = () =>
  table({
    title: 'Sources',
    description:
      "What each exporter asks the scheduler for. The exporter's status page shows a failing source's error. " +
      'Skipped records are jobs or nodes that could not be read, and are missing from every figure.',
    absent: 'Prometheus reaches no exporter',
    width: 24,
    height: 9,
    rows: `max by (cluster, instance, source) (${SOURCES})`,
    sortBy: { title: 'Status' },
    columns: [
      CLUSTER,
      { title: 'Exporter', label: 'instance' },
      { title: 'Source', label: 'source' },
      { title: 'Status', query: bySource(SOURCES), looks: HEALTH },
      {
        title: 'Data age',
        query: `time() - ${ofSource('batchsight_source_last_success_timestamp_seconds')}`,
        ...DURATION,
      },
      { title: 'Poll took', query: ofSource('batchsight_source_duration_seconds'), ...DURATION },
      {
        title: 'Records skipped, last hour',
        query: ofSource('increase(batchsight_records_skipped_total[1h])'),
        ...COUNT,
        alarms: [[0.5, COLOR.warning]],
      },
    ],
  });
