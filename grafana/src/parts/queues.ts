import { BYTES, COUNT, DURATION } from '../fields.js';
import { cell, rowLink } from '../links.js';
import { type Column, table } from '../panels/table.js';
import { JOBS_KNOWN, once, orZero, series, total } from '../promql.js';
import { QUEUE_STATES } from '../states.js';
import { CLUSTER, QUEUE } from './columns.js';

/** Waiting for these, a job would start on a larger cluster. */
export const FOR_RESOURCES = 'reason_class=~"resources|priority"';
export const FOR_OTHER_REASONS = 'reason_class!~"resources|priority"';

export const NO_QUEUES = 'The scheduler has not listed its queues';

const jobsIn = (state: string) => total(series('hpc_workload_jobs', `state="${state}"`), 'queue');
const jobsColumn = (title: string, state: string): Column => ({
  title,
  query: jobsIn(state),
  ...COUNT,
  links: [rowLink('These jobs', 'jobs', { queue: cell('Queue'), state })],
});
const cpusWaiting = (reasons: string) =>
  orZero(total(series('hpc_pending_cpus', reasons), 'queue'), `${jobsIn('pending')} and on (cluster) ${JOBS_KNOWN}`);

export const queuesTable = (...matchers: string[]) =>
  table({
    title: 'Queues',
    description:
      'Queues can share nodes, so their nodes and CPUs do not add up to the cluster. "CPUs queued" wait for ' +
      'resources or priority; "CPUs blocked" wait for anything else, and more hardware would not start them. ' +
      'A dash is a limit that is not set or a figure that is not known.',
    absent: NO_QUEUES,
    width: 24,
    height: 9,
    rows: once(series('hpc_queue_info', ...matchers), 'queue'),
    keys: ['queue'],
    sortBy: { title: 'CPUs', descending: true },
    columns: [
      CLUSTER,
      QUEUE,
      {
        title: 'State',
        query: `2 * ${series('hpc_queue_accepts_jobs')} + ${series('hpc_queue_starts_jobs')}`,
        looks: QUEUE_STATES,
        pixels: 80,
      },
      {
        title: 'Nodes',
        query: series('hpc_queue_nodes'),
        ...COUNT,
        pixels: 75,
        links: [rowLink('These nodes', 'load', { host_group: `queue/${cell('Queue')}` })],
      },
      { title: 'Idle nodes', query: series('hpc_queue_nodes_idle'), ...COUNT },
      { title: 'CPUs', query: series('hpc_queue_cpus'), ...COUNT, pixels: 85 },
      { title: 'Idle CPUs', query: series('hpc_queue_cpus_idle'), ...COUNT },
      { title: 'Idle GPUs', query: `${series('hpc_queue_gpus_idle')} and ${series('hpc_queue_gpus')} > 0`, ...COUNT },
      jobsColumn('Running', 'running'),
      jobsColumn('Pending', 'pending'),
      { title: 'CPUs queued', query: cpusWaiting(FOR_RESOURCES), ...COUNT, pixels: 115 },
      { title: 'CPUs blocked', query: cpusWaiting(FOR_OTHER_REASONS), ...COUNT, pixels: 115 },
      { title: 'Time limit', query: series('hpc_queue_time_limit_seconds'), ...DURATION },
      { title: 'Node limit', query: series('hpc_queue_max_nodes_per_job'), ...COUNT },
      { title: 'Max CPUs/node', query: series('hpc_queue_largest_node_cpus'), ...COUNT, pixels: 130 },
      { title: 'Max RAM/node', query: series('hpc_queue_largest_node_memory_bytes'), ...BYTES, pixels: 130 },
    ],
  });
