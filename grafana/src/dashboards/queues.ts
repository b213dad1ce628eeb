import { dashboard, eachCluster } from '../dashboard.js';
import { AMOUNT, COUNT, DURATION } from '../fields.js';
import { lineLabel, link } from '../links.js';
import { timeSeries } from '../panels/graphs.js';
import { type Column, table } from '../panels/table.js';
import { CLUSTER, NONE_OR_UNKNOWN, QUEUE } from '../parts/columns.js';
import { headline, longestWaitStat, orDash, reasonsGraph, startsStat, waitingStat } from '../parts/figures.js';
import { REASON_COLUMNS, waitingJobsTable } from '../parts/jobs.js';
import { FOR_OTHER_REASONS, FOR_RESOURCES, NO_QUEUES, queuesTable } from '../parts/queues.js';
import {
  HOUR,
  JOBS_KNOWN,
  history,
  once,
  orZero,
  overRange,
  quantile,
  ratio,
  rise,
  series,
  topLines,
  total,
} from '../promql.js';
import { filter, rowsVariable } from '../variables.js';

const CHOSEN = 'queue=~"$queue"';
const chosen = (metric: string, ...matchers: string[]) => series(metric, CHOSEN, ...matchers);
const risen = (metric: string, offset = '') => rise(history(metric, CHOSEN), offset);
const LAST_WEEK = ' offset 7d';

const waitBuckets = (offset = '') => risen('hpc_finished_wait_seconds_bucket', offset);
const OF_ENDED = 'from submission to start, of the jobs that ended in the time range, estimated from a histogram.';
const cpusWaiting = (reasons: string) => orZero(total(chosen('hpc_pending_cpus', reasons)), JOBS_KNOWN);

const answers = [
  waitingStat(CHOSEN),
  headline('CPUs queued', 'Asked for by jobs that wait for resources or priority.', cpusWaiting(FOR_RESOURCES)),
  headline(
    'CPUs blocked',
    'Asked for by jobs that wait for anything else. These cannot use idle CPUs.',
    cpusWaiting(FOR_OTHER_REASONS),
  ),
  headline(
    'CPUs idle',
    'What any job could have now, in the whole cluster.',
    total(series('hpc_capacity_cpus', 'status="idle"')),
  ),
  longestWaitStat(CHOSEN),
  headline('Median wait', `The time ${OF_ENDED} A dash: none ended.`, quantile(0.5, waitBuckets()), orDash(DURATION)),
  headline(
    '95th pct. wait',
    `The time ${OF_ENDED} A dash: none ended.`,
    quantile(0.95, waitBuckets()),
    orDash(DURATION),
  ),
  startsStat(),
];

const longestWait = chosen('hpc:queue_longest_eligible_wait_seconds');
const longestWaitGraph = timeSeries({
  title: 'Longest wait by queue',
  description: 'How long the oldest job had been free to start, in the ten queues where that was longest.',
  queries: { '{{queue}}': topLines(10, longestWait, overRange('max_over_time', longestWait), 'queue') },
  ...DURATION,
  links: [link('Its pending jobs', 'jobs', { queue: lineLabel('queue'), state: 'pending' })],
  absent: 'No job was free to start in this period, or the scheduler gave no data',
  width: 8,
  height: 8,
});

function withLastWeek(title: string, query: (offset: string) => string, format = DURATION): Column[] {
  return [
    { title, query: query(''), ...format },
    { title: `${title}, last week`, query: query(LAST_WEEK), ...format, pixels: 180 },
  ];
}

function expansion(offset: string): string {
  const sum = (histogram: string) => total(rise(chosen(`hpc_finished_${histogram}_seconds_sum`), offset), 'queue');
  return `1 + ${ratio(sum('wait'), sum('duration'))}`;
}

const queueRows = {
  absent: NO_QUEUES,
  width: 24,
  height: 9,
  rows: once(chosen('hpc_queue_info'), 'queue'),
  keys: ['queue'],
};

const trend = table({
  ...queueRows,
  title: 'Is waiting getting worse?',
  description:
    `The time ${OF_ENDED} Expansion is wait plus run time, over run time. Last week is the same range seven days ` +
    'earlier. A dash: no job ended, or Prometheus does not reach so far back.',
  sortBy: { title: 'Median', descending: true },
  columns: [
    CLUSTER,
    QUEUE,
    { title: 'Jobs ended', query: total(rise(chosen('hpc_finished_wait_seconds_count')), 'queue'), ...COUNT },
    ...withLastWeek('Median', (offset) => quantile(0.5, waitBuckets(offset), 'queue')),
    ...withLastWeek('95th pct.', (offset) => quantile(0.95, waitBuckets(offset), 'queue')),
    ...withLastWeek('Expansion', expansion, AMOUNT),
  ],
});

const inState = (metric: string, state: string) => total(chosen(metric, `state="${state}"`), 'queue');
const slotsIn = (title: string, state: string): Column => ({
  title,
  query: orZero(inState('hpc_workload_cpus', state), inState('hpc_workload_jobs', 'running')),
  ...COUNT,
});

const slots = table({
  ...queueRows,
  title: 'Slots and times now',
  description: 'A slot is a CPU. Times are of the jobs that wait or run now. A dash: no such job, or no such limit.',
  sortBy: { title: 'Running', descending: true },
  columns: [
    CLUSTER,
    QUEUE,
    { title: 'Priority', query: chosen('hpc_queue_priority'), ...COUNT },
    { title: 'Max slots', query: chosen('hpc_queue_max_slots'), ...COUNT },
    slotsIn('Running', 'running'),
    slotsIn('Pending', 'pending'),
    slotsIn('Suspended', 'suspended'),
    {
      title: 'Mean wait',
      query: ratio(total(chosen('hpc_pending_wait_seconds'), 'queue'), total(chosen('hpc_pending_jobs'), 'queue')),
      ...DURATION,
    },
    { title: 'Longest wait', query: chosen('hpc_pending_longest_wait_seconds'), ...DURATION },
    {
      title: 'Mean run',
      query: ratio(inState('hpc_workload_run_time_seconds', 'running'), inState('hpc_workload_jobs', 'running')),
      ...DURATION,
    },
    { title: 'Longest run', query: chosen('hpc_workload_longest_run_time_seconds', 'state="running"'), ...DURATION },
  ],
});

const REASON_KEYS = ['queue', 'reason_class', 'reason'];
const byReason = (selector: string) => total(selector, ...REASON_KEYS);
const reasons = table({
  title: 'Reasons now',
  description: 'Job-hours is the time that jobs spent waiting for this reason in the time range.',
  absent: NONE_OR_UNKNOWN,
  width: 24,
  height: 10,
  rows: `${byReason(chosen('hpc_pending_jobs'))} > 0`,
  keys: REASON_KEYS,
  sortBy: { title: 'CPUs', descending: true },
  columns: [
    CLUSTER,
    QUEUE,
    ...REASON_COLUMNS,
    { title: 'Jobs', query: byReason(chosen('hpc_pending_jobs')), ...COUNT, pixels: 110 },
    { title: 'CPUs', query: byReason(chosen('hpc_pending_cpus')), ...COUNT, pixels: 110 },
    { title: 'GPUs', query: byReason(chosen('hpc_pending_gpus')), ...COUNT, pixels: 110 },
    { title: 'Longest wait', query: chosen('hpc_pending_longest_wait_seconds'), ...DURATION, pixels: 130 },
    { title: 'Job-hours', query: `${byReason(risen('hpc_pending_seconds_total'))} / ${HOUR}`, ...COUNT, pixels: 110 },
  ],
});

export const queues = dashboard({
  name: 'queues',
  title: 'Queues and waiting',
  description: 'Why jobs wait, for how long, and whether it is getting worse.',
  variables: [filter('queue', 'Queue', series('hpc_queue_info')), rowsVariable()],
  sections: [
    eachCluster('', [
      ...answers,
      reasonsGraph('Pending CPUs by reason', 'hpc:queue_pending_cpus', 8, CHOSEN),
      reasonsGraph('Pending jobs by reason', 'hpc:queue_pending_jobs', 8, CHOSEN),
      longestWaitGraph,
    ]),
    { title: 'Why jobs wait', panels: [reasons, waitingJobsTable(10, CHOSEN)] },
    { title: 'Each queue', panels: [queuesTable(CHOSEN), trend, slots] },
  ],
});
