import { dashboard, eachCluster } from '../dashboard.js';
import { DURATION, trouble } from '../fields.js';
import { JOB_OWNERS } from '../links.js';
import { table } from '../panels/table.js';
import { arraysTable } from '../parts/arrays.js';
import { CLUSTER, JOB, NONE_OR_UNKNOWN, QUEUE, USER } from '../parts/columns.js';
import { exceptionsStat, headline, longestWaitStat, runningStat, waitingStat } from '../parts/figures.js';
import {
  SERIES_LIMIT_NOTE,
  JOB_COLUMNS,
  LARGEST,
  exceptionsTable,
  finishedJobsTable,
  jobRows,
  omittedJobsStat,
  waitingJobsTable,
} from '../parts/jobs.js';
import { JOBS_KNOWN, among, orZero, series, total } from '../promql.js';
import { LISTED_JOB_STATES } from '../states.js';
import { menu, ownerFilters, ownerMatchers, rowsVariable } from '../variables.js';

const owners = ownerMatchers(JOB_OWNERS);
const workload = (metric: string, states: string) => orZero(total(series(metric, states, ...owners)), JOBS_KNOWN);

const answers = [
  runningStat(...owners),
  headline('CPUs allocated', 'By running jobs.', workload('hpc_workload_cpus', 'state="running"')),
  waitingStat(...owners),
  longestWaitStat(...owners),
  headline('Suspended', 'Jobs that were started and then stopped.', workload('hpc_workload_jobs', 'state="suspended"')),
  headline(
    'In error',
    'Jobs in an error or unknown state, such as Eqw or UNKWN.',
    workload('hpc_workload_jobs', 'state=~"error|unknown"'),
    trouble(),
  ),
  exceptionsStat(...owners),
  omittedJobsStat(),
];

const { name, state, code, exception, cpus, gpus, nodes, memory, virtual, efficiency } = JOB_COLUMNS;
const { started, waited, ran, suspended, changes } = JOB_COLUMNS;
const everyJob = table({
  title: 'Jobs',
  description: `The largest in the chosen state, up to Table rows. ${SERIES_LIMIT_NOTE} A dash is a figure that is not reported.`,
  absent: NONE_OR_UNKNOWN,
  width: 24,
  height: 14,
  rows: jobRows(series('hpc_job_info', 'state=~"$state"', ...owners), LARGEST),
  keys: ['job_id'],
  sortBy: { title: 'CPUs', descending: true },
  columns: [
    CLUSTER,
    JOB,
    { ...name, pixels: 110 },
    state,
    code,
    exception,
    USER,
    QUEUE,
    cpus,
    gpus,
    nodes,
    memory,
    efficiency,
    started,
    waited,
    ran,
    suspended,
    changes,
    virtual,
  ],
});

const passing = series('hpc_job_info', 'state=~"completing|error|unknown"', ...owners);
const flapping = among(
  series('hpc_job_info'),
  series('hpc:job_exception', 'exception="flapping"', ...owners),
  'job_id',
);
const stuck = table({
  title: 'Finishing, in error or flapping',
  description: `Jobs in CG, dr, Eqw, E, UNKWN or ZOMBI, and those whose state keeps changing. ${SERIES_LIMIT_NOTE}`,
  absent: NONE_OR_UNKNOWN,
  width: 12,
  rows: jobRows(`${passing} or ${flapping}`),
  keys: ['job_id'],
  sortBy: { title: 'Duration', descending: true },
  columns: [
    CLUSTER,
    JOB,
    USER,
    state,
    code,
    { title: 'Duration', query: `time() - ${series('hpc_job_state_since_timestamp_seconds')}`, ...DURATION },
    changes,
  ],
});

const STATES = Object.fromEntries(Object.entries(LISTED_JOB_STATES).map(([value, { text }]) => [value, text]));

export const jobs = dashboard({
  name: 'jobs',
  title: 'Jobs',
  description: 'Jobs and arrays as of the end of the time range, with those that need a look.',
  variables: [
    ...ownerFilters(JOB_OWNERS, 'hpc_workload_jobs|hpc_finished_jobs_total'),
    menu('state', 'State', { '.+': 'Any', ...STATES }, '.+'),
    rowsVariable(),
  ],
  sections: [
    eachCluster('', answers),
    { title: 'Jobs', panels: [everyJob] },
    { title: 'Exceptions', panels: [exceptionsTable(12, ...owners), stuck] },
    {
      title: 'Arrays, waiting and ended jobs',
      panels: [arraysTable(8, ...owners), waitingJobsTable(8, ...owners), finishedJobsTable(8, ...owners)],
    },
  ],
});
