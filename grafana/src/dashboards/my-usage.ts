import { dashboard, eachCluster } from '../dashboard.js';
import { COUNT, FULLNESS } from '../fields.js';
import { pageLink } from '../links.js';
import { timeSeries } from '../panels/graphs.js';
import { table } from '../panels/table.js';
import { budgetsTable, diskTable } from '../parts/allowances.js';
import { arraysTable } from '../parts/arrays.js';
import { CLUSTER, JOB, NONE_OR_UNKNOWN, QUEUE } from '../parts/columns.js';
import { headline, orDash, runningStat, waitingStat } from '../parts/figures.js';
import { SERIES_LIMIT_NOTE, JOB_COLUMNS, NEWEST, finishedJobsTable, jobRows, waitingJobsTable } from '../parts/jobs.js';
import { outcomesGraph, risenFor, usageStats } from '../parts/usage.js';
import { HISTORY_KNOWN, eachOf, history, latest, once, orZero, series, total } from '../promql.js';
import { JOB_STATES } from '../states.js';
import { rowsVariable, textBox } from '../variables.js';

const ME = 'user="$user"';
const SIGNS_OF_ME = `{__name__=~"hpc_workload_jobs|hpc_finished_jobs_total|hpc_disk_used_bytes", ${ME}, user!=""}`;

/** The user's own series of `metric`, and those of each owner of these `kinds` that the user has had a job under. */
const mineAndShared = (kinds: string[]) => (metric: string) => {
  const myJobs = `(${series('hpc_workload_jobs', ME)} or ${series('hpc_finished_jobs_total', ME)})`;
  const shared = kinds.map((kind) => `${series(metric, 'user=""', `${kind}!=""`)} and on (cluster, ${kind}) ${myJobs}`);
  return `(${[series(metric, ME, 'user!=""'), ...shared].join(' or ')})`;
};
const myBudgets = mineAndShared(['account', 'group', 'project', 'qos']);
const myDisks = mineAndShared(['group', 'project']);

const NO_USER = 'Type a login name under User, above';
const whose = table({
  title: 'User',
  description: 'Whose figures these are. The name leads to the built-in page, which has the same figures from the ledger.',
  absent: `${NO_USER}. If you have, that user has no jobs or files in this period`,
  width: 24,
  height: 4,
  rows: once(
    ['hpc_workload_jobs', 'hpc_finished_jobs_total', 'hpc_disk_used_bytes']
      .map((metric) => latest(series(metric, ME, 'user!=""')))
      .join(' or '),
    'user',
  ),
  keys: ['user'],
  sortBy: { title: 'Cluster' },
  columns: [CLUSTER, { title: 'User', label: 'user', links: [pageLink('users')] }],
});

const used = usageStats(risenFor(ME));
const answers = [
  runningStat(ME),
  waitingStat(ME),
  used.cpuHours,
  used.gpuHours,
  used.cpuEfficiency,
  used.memoryEfficiency,
  headline(
    'Service units left',
    'In the tightest budget of service units that you draw on. A dash: there is none; the table has budgets of other kinds.',
    `min by (cluster) (clamp_min(${myBudgets('hpc_budget_limit')} - ${series('hpc_budget_used', 'pool="service_units"')}, 0))`,
    orDash(COUNT),
  ),
  headline(
    'Fullest quota',
    'The disk quota, of space or files, that is nearest its limit: your own, or that of one of your groups or projects. ' +
      'A dash: none is known.',
    once(myDisks('hpc:disk_quota_ratio')),
    orDash(FULLNESS),
  ),
];

const { running, pending } = JOB_STATES;
const cpus = timeSeries({
  title: 'My CPUs',
  description: 'Held by your running jobs, and asked for by your waiting ones.',
  queries: eachOf({ running, pending }, (state) =>
    orZero(total(history('hpc_workload_cpus', ME, `state="${state}"`)), HISTORY_KNOWN),
  ),
  legends: { running, pending },
  stacked: true,
  ...COUNT,
  absent: 'The scheduler gave no data in this period',
  width: 12,
});

const { name, state, cpus: cpuCount, gpus, nodes, memory, efficiency, started, ran, limit, exception } = JOB_COLUMNS;
const myJobs = table({
  title: 'Running jobs',
  description: `The newest of your jobs that have started, up to Table rows. ${SERIES_LIMIT_NOTE}`,
  absent: NONE_OR_UNKNOWN,
  width: 24,
  rows: jobRows(series('hpc_job_info', ME, 'state!~"pending|finished"'), NEWEST),
  keys: ['job_id'],
  sortBy: { title: 'Started', descending: true },
  columns: [
    CLUSTER,
    JOB,
    name,
    state,
    QUEUE,
    cpuCount,
    gpus,
    nodes,
    memory,
    efficiency,
    started,
    ran,
    limit,
    exception,
  ],
});

export const myUsage = dashboard({
  name: 'my-usage',
  title: 'My usage',
  description: "One user's jobs, efficiency, allocation and disk. Link to it with ?var-user=NAME.",
  subject: {
    variable: textBox('user', 'User', 'Your login name. This is a filter, and not access control.'),
    foundIn: SIGNS_OF_ME,
  },
  variables: [rowsVariable()],
  sections: [
    { title: 'User', panels: [whose] },
    eachCluster('$user', [...answers, cpus, outcomesGraph(12, ME)]),
    { title: 'My jobs', panels: [myJobs, waitingJobsTable(7, ME), finishedJobsTable(7, ME), arraysTable(5, ME)] },
    { title: 'My budgets and quotas', panels: [
        budgetsTable(myBudgets, 6, `${NO_USER}. If you have, no budget applies to that user`),
        diskTable(myDisks, 6, `${NO_USER}. If you have, no disk use is known for that user`),
      ] },
  ],
});
