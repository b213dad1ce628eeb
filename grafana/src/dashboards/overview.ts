import { dashboard } from '../dashboard.js';
import { BYTES, COUNT, DURATION, type Format, SHARE } from '../fields.js';
import { stat, timeSeries } from '../panels.js';
import { ofExporters, once, orZero, series, total } from '../promql.js';
import { CAPACITY, COLOR, HEALTH, JOB_STATES, type Looks, REASON_CLASSES } from '../states.js';
import { NODES_OUT, exceptionsTable, nodesOutTable, queuesTable, sourcesTable } from '../tables.js';

const UNKNOWN = 'Unknown';
const NO_ANSWER = 'The scheduler gave no data in this period';

const allocatedShare = (metric: string) =>
  `${total(series(metric, 'status="allocated"'))} / (${total(series(metric, 'status!="powered_off"'))} > 0)`;

const jobs = (state: string) => total(series('hpc_workload_jobs', `state="${state}"`));

/** One query for each value of `label`, so that they stack in the order of `looks`. */
const eachOf = (metric: string, label: string, looks: Looks) =>
  Object.fromEntries(Object.keys(looks).map((value) => [value, total(series(metric, `${label}="${value}"`))]));

const answers = [
  stat({
    title: 'Scheduler',
    description:
      'Whether the latest poll for jobs succeeded. "No exporter" means that Prometheus cannot reach batchsight, ' +
      'and says nothing of the scheduler.',
    query: once(ofExporters('batchsight_source_up{source="jobs"}')),
    looks: HEALTH,
    absent: 'No exporter',
    width: 3,
  }),
  stat({
    title: 'CPUs taken',
    description: 'The share allocated to jobs. Powered-off nodes are left out; nodes out of service are not.',
    query: allocatedShare('hpc_capacity_cpus'),
    ...SHARE,
    absent: UNKNOWN,
    width: 3,
  }),
  stat({
    title: 'GPUs taken',
    description: 'The share allocated to jobs, each MIG slice counted as one. A dash: no GPUs, or no node data.',
    query: allocatedShare('hpc_capacity_gpus'),
    ...SHARE,
    absent: '–',
    width: 3,
  }),
  stat({
    title: 'Jobs running',
    description: 'Each array task counts as a job.',
    query: jobs('running'),
    ...COUNT,
    absent: UNKNOWN,
    width: 3,
  }),
  stat({
    title: 'Jobs waiting',
    description: 'Each array task counts as a job. Held and deferred jobs are included.',
    query: jobs('pending'),
    ...COUNT,
    absent: UNKNOWN,
    width: 3,
  }),
  stat({
    title: 'Longest wait',
    description:
      'How long the oldest job has been free to start. Held, deferred and dependent jobs are left out. ' +
      'A dash: no such job, or no job data.',
    query: `time() - min by (cluster) (${series('hpc_pending_oldest_eligible_timestamp_seconds')})`,
    ...DURATION,
    absent: '–',
    width: 3,
  }),
  stat({
    title: 'Nodes out',
    description: 'Nodes that are down, draining, drained, in maintenance or in an unknown state.',
    query: orZero(total(NODES_OUT), total(series('hpc_capacity_nodes'))),
    ...COUNT,
    alarms: [[1, COLOR.warning]],
    absent: UNKNOWN,
    width: 3,
  }),
  stat({
    title: 'Exceptions',
    description: 'Overruns and other exceptions that hold now. A job with two counts twice.',
    query: total(series('hpc_exception_jobs')),
    ...COUNT,
    alarms: [[1, COLOR.bad]],
    absent: UNKNOWN,
    width: 3,
  }),
];

const capacity = (title: string, metric: string, format: Format, absent: string) =>
  timeSeries({
    title,
    description: 'Each node counts once, however many queues hold it. Idle is what any job could have now.',
    queries: eachOf(metric, 'status', CAPACITY),
    legends: CAPACITY,
    stacked: true,
    ...format,
    absent,
    width: 8,
  });

const history = [
  capacity('CPUs', 'hpc_capacity_cpus', COUNT, NO_ANSWER),
  capacity('Memory', 'hpc_capacity_memory_bytes', BYTES, 'No data on allocated memory in this period'),
  capacity('GPUs', 'hpc_capacity_gpus', COUNT, 'No GPUs, or no node data in this period'),
  timeSeries({
    title: 'Jobs',
    description: 'Unfinished jobs by state. Each array task counts as a job.',
    queries: eachOf('hpc_workload_jobs', 'state', JOB_STATES),
    legends: JOB_STATES,
    stacked: true,
    ...COUNT,
    absent: NO_ANSWER,
    width: 12,
  }),
  timeSeries({
    title: 'Why jobs wait',
    description: 'Waiting jobs by reason. More hardware would help only those under Resources and Priority.',
    queries: eachOf('hpc_pending_jobs', 'reason_class', REASON_CLASSES),
    legends: REASON_CLASSES,
    stacked: true,
    ...COUNT,
    absent: NO_ANSWER,
    width: 12,
  }),
];

export const overview = dashboard({
  name: 'overview',
  title: 'Cluster overview',
  description: 'How full each cluster is, what waits and why, and what needs attention.',
  sections: [
    // Clusters are never summed: an outage of one would pass for a fall in the total.
    { title: '$cluster', repeat: 'cluster', panels: [...answers, ...history] },
    { title: 'Now', panels: [queuesTable(), nodesOutTable(), exceptionsTable(), sourcesTable()] },
  ],
});
