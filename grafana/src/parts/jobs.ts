// Tables of jobs.
import { BYTES, COUNT, DURATION, EFFICIENCY, MOMENT, SHARE, trouble } from '../fields.js';
import { stat } from '../panels/figures.js';
import { type Column, table } from '../panels/table.js';
import { among, highest, ofExporters, once, series } from '../promql.js';
import { COLOR, EXCEPTIONS, LISTED_JOB_STATES, OUTCOMES, REASON_CLASSES } from '../states.js';
import { CLUSTER, JOB, NONE_OR_UNKNOWN, QUEUE, UNKNOWN, USER } from './columns.js';

export const SERIES_LIMIT_NOTE = 'Jobs beyond --metrics.max-jobs are not listed.';

const flagged = (...matchers: string[]) => series('hpc:job_exception', ...matchers);
const secondsIn = (state: string) => series('hpc_job_state_seconds', `state="${state}"`);
const cpuEfficiency = `${series('hpc_job_cpu_efficiency_ratio')} or on (cluster, job_id) ${series('hpc_job_running_cpu_efficiency_ratio')}`;
const gravestException = [
  flagged('exception=~"overrun|stuck"'),
  flagged('exception=~"idle|idle_gpu"'),
  flagged('exception!~".*efficiency"'),
  flagged('exception="very_low_efficiency"'),
  flagged(),
].join(' or on (cluster, job_id) ');

export const JOB_COLUMNS = {
  name: { title: 'Name', label: 'name' },
  state: { title: 'State', label: 'state', looks: LISTED_JOB_STATES, pixels: 95 },
  code: { title: 'Code', label: 'native_state', pixels: 100 },
  cpus: { title: 'CPUs', query: series('hpc_job_cpus'), ...COUNT, pixels: 72 },
  gpus: { title: 'GPUs', query: series('hpc_job_gpus'), ...COUNT, pixels: 58 },
  nodes: { title: 'Nodes', query: series('hpc_job_nodes'), ...COUNT, pixels: 64 },
  memory: { title: 'Memory', query: series('hpc_job_memory_used_bytes'), ...BYTES, pixels: 82 },
  virtual: { title: 'Virtual', query: series('hpc_job_virtual_memory_used_bytes'), ...BYTES, pixels: 82 },
  efficiency: { title: 'CPU eff.', query: cpuEfficiency, ...EFFICIENCY, pixels: 74 },
  started: { title: 'Started', query: `1000 * ${series('hpc_job_start_timestamp_seconds')}`, ...MOMENT, pixels: 108 },
  waited: {
    title: 'Wait time',
    query:
      `${secondsIn('pending')} or on (cluster, job_id) ` +
      `${series('hpc_job_start_timestamp_seconds')} - ${series('hpc_job_submit_timestamp_seconds')}`,
    ...DURATION,
    pixels: 88,
  },
  ran: { title: 'Run time', query: series('hpc_job_run_time_seconds'), ...DURATION, pixels: 88 },
  suspended: { title: 'Suspended', query: secondsIn('suspended'), ...DURATION, pixels: 92 },
  limit: { title: 'Limit', query: series('hpc_job_time_limit_seconds'), ...DURATION, pixels: 88 },
  changes: { title: 'Changes', query: series('hpc_job_state_changes'), ...COUNT, pixels: 78 },
  exception: { title: 'Exception', label: 'exception', query: gravestException, looks: EXCEPTIONS, pixels: 118 },
} satisfies Record<string, Column>;

/** The rows for the series of hpc_job_info in `jobs`, up to `$rows` by `rank`. */
export function jobRows(jobs: string, rank?: string): string {
  // Two exporters may disagree on a job's state for a moment.
  const rows = `topk by (cluster, job_id) (1, ${once(jobs, 'job_id', 'name', 'state', 'native_state', 'user', 'queue')})`;
  return rank ? among(rows, highest(among(rank, jobs, 'job_id')), 'job_id') : rows;
}

export const NEWEST = once(series('hpc_job_submit_timestamp_seconds'), 'job_id');
/** By CPUs, then by age. */
export const LARGEST = `(${once(series('hpc_job_cpus'), 'job_id')} or 0 * ${NEWEST}) - ${NEWEST} / 1e10`;

export const omittedJobsStat = () =>
  stat({
    title: 'Jobs not listed',
    description:
      "The cluster's jobs beyond --metrics.max-jobs. Tables of jobs lack them; counts and graphs include them. " +
      "The exporter's /api/v1/jobs lists them all.",
    query: once(ofExporters('batchsight_budget_omitted', 'budget="jobs"')),
    ...trouble(COLOR.warning),
    absent: UNKNOWN,
    width: 3,
  });

export const exceptionsTable = (width: number, ...matchers: string[]) =>
  table({
    title: 'Job exceptions',
    description:
      'Jobs that need a look, the largest first. Beyond --metrics.max-jobs, only those that are idle, hold an idle ' +
      'GPU, have overrun or are stuck are listed, without figures. Jobs blocked estimates the pending jobs that need what an idle job holds.',
    absent: NONE_OR_UNKNOWN,
    width,
    rows: once(flagged(...matchers), 'job_id', 'exception', 'user', 'queue'),
    keys: ['job_id'],
    sortBy: { title: 'CPUs', descending: true },
    columns: [
      CLUSTER,
      JOB,
      { title: 'Exception', label: 'exception', looks: EXCEPTIONS },
      USER,
      QUEUE,
      JOB_COLUMNS.cpus,
      JOB_COLUMNS.ran,
      { title: 'Jobs blocked', query: series('hpc_job_blocked_jobs'), ...trouble(COLOR.warning), pixels: 108 },
    ],
  });

/** The jobs that hold any of `nodes`. */
export function jobsOnNodesTable(nodes: string, height: number) {
  const { name, state, cpus, gpus, nodes: nodeCount, memory, efficiency, ran, limit, exception } = JOB_COLUMNS;
  const placed = among(series('hpc_job_node_info'), nodes, 'node');
  return table({
    title: 'Jobs on these nodes',
    description: `Figures are for the whole job, on all its nodes. The largest are listed, up to Table rows. ${SERIES_LIMIT_NOTE}`,
    absent: NONE_OR_UNKNOWN,
    width: 24,
    height,
    rows: jobRows(among(series('hpc_job_info'), placed, 'job_id'), LARGEST),
    keys: ['job_id'],
    sortBy: { title: 'CPUs', descending: true },
    columns: [CLUSTER, JOB, name, state, USER, QUEUE, cpus, gpus, nodeCount, memory, efficiency, ran, limit, exception],
  });
}

export const REASON_COLUMNS = [
  { title: 'Reason class', label: 'reason_class', looks: REASON_CLASSES, pixels: 110 },
  { title: "The scheduler's reason", label: 'reason' },
] satisfies Column[];

export function waitingJobsTable(height: number, ...matchers: string[]) {
  const { name, cpus, gpus, waited, limit } = JOB_COLUMNS;
  const reasons = series('hpc_job_pending_reason_info');
  return table({
    title: 'Pending jobs',
    description:
      `The longest waiting, up to Table rows. ${SERIES_LIMIT_NOTE} An array's waiting tasks are one row. ` +
      'The start is an estimate that schedulers give only for some jobs.',
    absent: NONE_OR_UNKNOWN,
    width: 24,
    height,
    rows: jobRows(series('hpc_job_info', 'state="pending"', ...matchers), `-${NEWEST}`),
    keys: ['job_id'],
    sortBy: { title: 'Wait time', descending: true },
    columns: [
      CLUSTER,
      JOB,
      { ...name, pixels: 150 },
      USER,
      QUEUE,
      { title: 'Tasks', query: series('hpc_job_tasks'), ...COUNT, pixels: 64 },
      cpus,
      gpus,
      limit,
      { ...waited, pixels: 100 },
      ...REASON_COLUMNS.map((column) => ({ ...column, query: reasons })),
      {
        title: 'Expected start',
        query: `1000 * ${series('hpc_job_expected_start_timestamp_seconds')}`,
        ...MOMENT,
        pixels: 115,
      },
    ],
  });
}

export function finishedJobsTable(height: number, ...matchers: string[]) {
  const { name, cpus, gpus, ran, efficiency } = JOB_COLUMNS;
  const ended = once(series('hpc_job_end_timestamp_seconds'), 'job_id');
  return table({
    title: 'Recently finished jobs',
    description:
      'What each used of what it asked for. A job stays for accounting.show_finished; for earlier ones, move the ' +
      `end of the time range. ${SERIES_LIMIT_NOTE}`,
    absent: 'None has ended lately, or accounting is not being read',
    width: 24,
    height,
    rows: jobRows(series('hpc_job_info', 'state="finished"', ...matchers), ended),
    keys: ['job_id'],
    sortBy: { title: 'Ended', descending: true },
    columns: [
      CLUSTER,
      JOB,
      name,
      USER,
      QUEUE,
      { title: 'Outcome', label: 'outcome', query: series('hpc_job_outcome_info'), looks: OUTCOMES, pixels: 125 },
      { title: 'Exit code', query: series('hpc_job_exit_code'), ...COUNT, pixels: 85 },
      { title: 'Ended', query: `1000 * ${ended}`, ...MOMENT, pixels: 115 },
      cpus,
      gpus,
      ran,
      { title: 'Peak memory', query: series('hpc_job_memory_peak_bytes'), ...BYTES, pixels: 115 },
      efficiency,
      { title: 'Memory eff.', query: series('hpc_job_memory_efficiency_ratio'), ...SHARE, pixels: 105 },
      { title: 'Time eff.', query: series('hpc_job_time_efficiency_ratio'), ...SHARE, pixels: 85 },
    ],
  });
}
