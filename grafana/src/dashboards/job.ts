import type { Panel } from '@grafana/grafana-foundation-sdk/dashboard';
import { dashboard, eachCluster } from '../dashboard.js';
import { AMOUNT, BYTES, BYTE_RATE, COUNT, DURATION, EFFICIENCY, FULLNESS, MOMENT, SHARE, trouble } from '../fields.js';
import { lineLabel, link, pageLink } from '../links.js';
import { stat } from '../panels/figures.js';
import { timeSeries, timeline } from '../panels/graphs.js';
import { table } from '../panels/table.js';
import { CPU_EFFICIENCY, NO_JOB, PEAK_MEMORY, advicePanels, commandsTable, lastOfJob, ofJob } from '../parts/advice.js';
import { CLUSTER, NODE, QUEUE, USER } from '../parts/columns.js';
import { headline, orDash } from '../parts/figures.js';
import { JOB_COLUMNS, REASON_COLUMNS } from '../parts/jobs.js';
import { latest, once, overRange, ratio, sumOf, topLines } from '../promql.js';
import { COLOR, EXCEPTIONS, LISTED_JOB_STATES, OUTCOMES, REASON_CLASSES, line } from '../states.js';
import { hiddenNumber, textBox } from '../variables.js';

const NEEDS_NODES = 'Not started in this period, or it needs the node role';
const word = { width: 3, absent: '–' };
const [ran, limit] = [lastOfJob('hpc_job_run_time_seconds'), lastOfJob('hpc_job_time_limit_seconds')];
const whileRunning = (query: string) => `(${query}) and on (cluster) ${ofJob('hpc_job_info', 'state="running"')}`;
// A job can be killed between two readings, so its peak says nothing.
const RAN_OUT = once(latest(ofJob('hpc_job_outcome_info', 'outcome="out_of_memory"')));

const UNFINISHED = ofJob('hpc_job_info', 'state!="finished"');

// The graphs cover the job's own time, in minutes, so that a short job is no dot.
const timeOf = (event: string) => lastOfJob(`hpc_job_${event}_timestamp_seconds`);
const end = `(max(time() * ${once(UNFINISHED)} or ${timeOf('end')}) or vector(time()))`;
const minutesSince = (start: string) => `ceil((${end} - min(${start})) / 55) + 6 or vector(60)`;
const periodVariables = [
  hiddenNumber('run_minutes', minutesSince(`${timeOf('start')} or ${timeOf('submit')}`)),
  hiddenNumber('life_minutes', minutesSince(timeOf('submit'))),
  hiddenNumber('minutes_ago', `clamp_min(floor((time() - ${end}) / 60) - 3, 0)`),
];
const fitted = (panel: Panel, minutes = 'run_minutes'): Panel => ({
  ...panel,
  timeFrom: `\${${minutes}}m`,
  timeShift: '${minutes_ago}m',
  hideTimeOverride: true,
});

const answers = [
  stat({
    ...word,
    title: 'State',
    description:
      'At the end of the time range. "Not listed": it has long ended, is beyond the series limit, or the scheduler does not answer.',
    query: `topk by (cluster) (1, ${once(ofJob('hpc_job_info'), 'state')})`,
    label: 'state',
    looks: LISTED_JOB_STATES,
    absent: 'Not listed',
  }),
  stat({
    ...word,
    title: 'Outcome',
    description: 'How it ended. A dash: it has not, or accounting is not being read.',
    query: `topk by (cluster) (1, ${once(latest(ofJob('hpc_job_outcome_info')), 'outcome')})`,
    label: 'outcome',
    looks: OUTCOMES,
  }),
  stat({
    ...word,
    title: 'Exception',
    description: 'The gravest that holds now; the timeline has them all. A dash: none.',
    query: `topk by (cluster) (1, ${once(`(${JOB_COLUMNS.exception.query}) and on (cluster, job_id) ${ofJob('hpc_job_info')}`, 'exception')})`,
    label: 'exception',
    looks: EXCEPTIONS,
  }),
  headline(
    'CPU efficiency',
    'CPU time over run time by CPUs, so far. A dash: it has not run for two minutes, or nothing measures it.',
    CPU_EFFICIENCY,
    orDash(EFFICIENCY),
  ),
  headline(
    'Memory used',
    'Peak over allocated memory. A dash: one of them is not reported.',
    `-${RAN_OUT} or ${ratio(PEAK_MEMORY, lastOfJob('hpc_job_memory_bytes'))}`,
    { ...orDash(FULLNESS), looks: { '-1': { text: 'Out of memory', color: COLOR.bad } } },
  ),
  headline(
    'Time used',
    'Run time over the limit. A dash: not started, or no limit.',
    ratio(ran, limit),
    orDash(FULLNESS),
  ),
  headline(
    'Time left',
    'Until a running job meets its limit. A dash: not running, or no limit.',
    whileRunning(`clamp_min(${limit} - ${ran}, 0)`),
    orDash(DURATION),
  ),
  headline(
    'Expected start',
    "The scheduler's estimate for a waiting job. A dash: it gives none.",
    `1000 * ${once(ofJob('hpc_job_expected_start_timestamp_seconds'))}`,
    orDash(MOMENT),
  ),
];

const moment = (title: string, event: string) => ({
  title,
  query: `1000 * ${lastOfJob(`hpc_job_${event}_timestamp_seconds`)}`,
  ...MOMENT,
  pixels: 115,
});

const request = table({
  title: 'Job $job_id',
  description: 'What the job requested, as last seen in the time range. Its id leads to its built-in page, which outlasts Prometheus\'s data.',
  absent: NO_JOB,
  width: 24,
  height: 4,
  rows: `topk by (cluster) (1, ${once(latest(ofJob('hpc_job_info')), 'job_id', 'name', 'user', 'queue')})`,
  keys: [],
  complete: true,
  sortBy: { title: 'Name' },
  columns: [
    CLUSTER,
    { title: 'Job', label: 'job_id', links: [pageLink('jobs')] },
    JOB_COLUMNS.name,
    USER,
    QUEUE,
    { title: 'CPUs', query: lastOfJob('hpc_job_cpus'), ...COUNT },
    { title: 'GPUs', query: lastOfJob('hpc_job_gpus'), ...COUNT },
    { title: 'Nodes', query: lastOfJob('hpc_job_nodes'), ...COUNT },
    { title: 'Memory', query: lastOfJob('hpc_job_memory_bytes'), ...BYTES },
    { title: 'Limit', query: limit, ...DURATION },
    moment('Submitted', 'submit'),
    moment('Started', 'start'),
    moment('Ended', 'end'),
    { title: 'Exit code', query: lastOfJob('hpc_job_exit_code'), ...COUNT },
    { title: 'Energy', query: `${lastOfJob('hpc_job_energy_joules')} / 3600`, unit: 'watth' },
  ],
});

/** The 16 series of `metric` that were lowest on average: a straggler matters more than a busy node. */
const stragglers = (metric: string, ...keys: string[]) =>
  topLines(16, once(ofJob(metric), ...keys), `-${once(overRange('avg_over_time', ofJob(metric)), ...keys)}`, ...keys);
const withoutNodes = (query: string, metric: string) => `${once(query)} unless on (cluster) ${ofJob(metric)}`;
const byNode = { absent: NEEDS_NODES, width: 6, links: [link('This node', 'node', { node: lineLabel('node') })] };
const nodeMemory = ofJob('hpc:job_node_memory_used_bytes');

const use = [
  timeSeries({
    ...byNode,
    title: 'CPUs busy on each node',
    description: "The 16 least busy nodes. Without the node role, the scheduler's figure for the whole job.",
    queries: {
      '{{node}}': stragglers('hpc:job_node_cpus_used', 'node'),
      'Whole job': withoutNodes(
        whileRunning(`rate(${ofJob('hpc_job_cpu_used_seconds_total')}[10m])`),
        'hpc:job_node_cpus_used',
      ),
      held: `${once(ofJob('hpc:job_node_cpus'))} or ${whileRunning(once(ofJob('hpc_job_cpus')))}`,
    },
    legends: { held: line('Allocated') },
    ...AMOUNT,
  }),
  timeSeries({
    ...byNode,
    title: 'Memory on each node',
    description:
      "The 16 fullest nodes, without page cache. Without the node role, the scheduler's figure for the whole job.",
    queries: {
      '{{node}}': topLines(16, nodeMemory, overRange('max_over_time', nodeMemory), 'node'),
      'Whole job': withoutNodes(whileRunning(ofJob('hpc_job_memory_used_bytes')), 'hpc:job_node_memory_used_bytes'),
      limit: `${once(ofJob('hpc:job_node_memory_limit_bytes'))} or ${withoutNodes(whileRunning(ofJob('hpc_job_memory_bytes')), 'hpc:job_node_memory_used_bytes')}`,
    },
    legends: { limit: line('Limit') },
    ...BYTES,
  }),
  timeSeries({
    ...byNode,
    title: 'Each GPU',
    description: 'Multiprocessor activity, or else utilisation, of the 16 least busy. A GPU that the job never touches shows 0%, or has no line if the node cannot tell whose it is.',
    queries: { '{{node}} GPU {{gpu}}': stragglers('hpc:job_gpu_utilization_ratio', 'node', 'gpu') },
    ...SHARE,
    max: 1,
    absent: 'It holds no whole GPU, or this needs the node role',
  }),
  timeSeries({
    title: 'Local disk',
    description: 'Over all its nodes. Network file systems are not counted.',
    queries: {
      Read: sumOf(ofJob('hpc:job_node_read_bytes_per_second')),
      Written: sumOf(ofJob('hpc:job_node_written_bytes_per_second')),
    },
    ...BYTE_RATE,
    absent: NEEDS_NODES,
    width: 6,
  }),
];

const life = timeline({
  title: 'Timeline',
  description: "Each reason for waiting, in the scheduler's words; then each state and each exception.",
  lanes: Object.entries(REASON_CLASSES).map(([reason, { color }]) => ({
    legend: '{{reason}}',
    query: once(ofJob('hpc_job_pending_reason_info', `reason_class="${reason}"`), 'reason'),
    color,
  })),
  queries: {
    '{{state}}': once(ofJob('hpc_job_info', 'state!~"pending|finished"'), 'state'),
    '{{exception}}': once(ofJob('hpc:job_exception'), 'exception'),
  },
  legends: { ...LISTED_JOB_STATES, ...EXCEPTIONS },
  absent: NO_JOB,
  width: 14,
});

const spent = once(latest(ofJob('hpc_job_reason_seconds')), 'reason_class', 'reason');
const reasons = table({
  title: 'Time under each reason',
  description: 'While it waited or was suspended, also before the time range.',
  absent: 'It was never seen waiting',
  width: 10,
  height: 6,
  rows: spent,
  keys: ['reason'],
  complete: true,
  sortBy: { title: 'Time', descending: true },
  columns: [...REASON_COLUMNS, { title: 'Time', query: spent, ...DURATION, pixels: 100 }],
});

/** The present figure or, once the job has ended, this `aggregate` of its run. */
const nowOrOver = (aggregate: string, metric: string) =>
  `(${ofJob(metric)} or ${aggregate}(${ofJob(metric)}[$__range]) unless on (cluster) ${UNFINISHED})`;
const memoryUsed = nowOrOver('max_over_time', 'hpc:job_node_memory_used_bytes');

const placement = table({
  title: 'Nodes',
  description:
    'Where the job runs or ran. While it runs, the figures are current, and 0 processes means that nothing runs. ' +
    'Afterwards, CPUs busy is the mean and the others are peaks. They need the node role.',
  absent: 'It has not been seen running in this period',
  width: 24,
  height: 6,
  rows: once(latest(ofJob('hpc_job_node_info')), 'node'),
  keys: ['node'],
  sortBy: { title: 'Node' },
  columns: [
    CLUSTER,
    NODE,
    { title: 'CPUs allocated', query: nowOrOver('max_over_time', 'hpc:job_node_cpus'), ...COUNT },
    { title: 'CPUs busy', query: nowOrOver('avg_over_time', 'hpc:job_node_cpus_used'), ...AMOUNT },
    { title: 'Processes', query: nowOrOver('max_over_time', 'hpc:job_node_processes'), ...COUNT },
    { title: 'Memory', query: memoryUsed, ...BYTES },
    { title: 'Memory left', query: `${latest(ofJob('hpc:job_node_memory_limit_bytes'))} - ${memoryUsed}`, ...BYTES },
    { title: 'OOM kills', query: latest(ofJob('hpc:job_node_oom_kills')), ...trouble(COLOR.bad) },
    { title: 'GPUs', query: nowOrOver('max_over_time', 'hpc:job_node_gpus'), ...COUNT },
    { title: 'GPU memory', query: nowOrOver('max_over_time', 'hpc:job_node_gpu_memory_used_bytes'), ...BYTES },
  ],
});

export const job = dashboard({
  name: 'job',
  title: 'One job',
  description: 'What a job asked for and used, why it waited, and what to ask for next time.',
  subject: {
    variable: textBox('job_id', 'Job', "Such as 123, 123_4 for an array's task, or 123_* for its waiting tasks."),
    foundIn: 'hpc_job_info{job_id="$job_id"}',
  },
  variables: periodVariables,
  from: 'now-7d',
  sections: [
    eachCluster('job $job_id', [
      ...answers,
      request,
      ...advicePanels(),
      ...use.map((graph) => fitted(graph)),
      fitted(life, 'life_minutes'),
      reasons,
      placement,
      commandsTable(),
    ]),
  ],
});
