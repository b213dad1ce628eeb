import { dashboard, eachCluster } from '../dashboard.js';
import { COUNT, DURATION, SHARE, trouble } from '../fields.js';
import { timeSeries } from '../panels/graphs.js';
import { table } from '../panels/table.js';
import { CLUSTER, NO_ANSWER } from '../parts/columns.js';
import { cycleGraphs } from '../parts/cycles.js';
import { headline, orDash, schedulerStat, startsStat } from '../parts/figures.js';
import { licenceGraphs, licencesTable, reservationsTable, resourceQuotasTable } from '../parts/holdings.js';
import { omittedJobsStat } from '../parts/jobs.js';
import { FOR_RESOURCES } from '../parts/queues.js';
import {
  QUEUE_SUMS_KNOWN,
  history,
  latest,
  ofExporters,
  once,
  orZero,
  overRange,
  pace,
  rise,
  series,
  topLines,
  total,
} from '../promql.js';
import { COLOR, HEALTH, line } from '../states.js';

const SLURM_ONLY = 'Only Slurm reports this';
const age = (source: string) =>
  `time() - ${once(ofExporters('batchsight_source_last_success_timestamp_seconds', `source="${source}"`))}`;
const late = (seconds: number) => ({ ...DURATION, alarms: [[seconds, COLOR.warning]] as [number, string][] });

// `up` does not name the cluster, and an exporter that is down no longer does, so that is taken from the past.
const reached = (when: string) =>
  once(`group without (cluster_name, scheduler) (${when}) * ignoring (cluster) group_left () min without (cluster) (up{node=""})`);

const answers = [
  headline(
    'Exporter',
    'Whether Prometheus reaches batchsight. If it reaches no node either, suspect the network.',
    reached(latest(series('batchsight_cluster_info'))),
    { looks: HEALTH },
  ),
  schedulerStat(),
  headline(
    'Nodes reached',
    "The share of the nodes' own exporters that Prometheus reaches. A dash: it scrapes none.",
    `avg by (cluster) (${series('up', 'node!=""')})`,
    {
      ...orDash(SHARE),
      alarms: [
        [0, COLOR.bad],
        [0.5, COLOR.warning],
        [0.9, COLOR.plain],
      ],
    },
  ),
  headline('Age of job data', 'Since the scheduler last listed its jobs.', age('jobs'), late(300)),
  headline(
    'Accounting lag',
    'Since accounting was last read. Totals catch up afterwards. A dash: never.',
    age('accounting'),
    orDash(late(900)),
  ),
  headline(
    'Backlog',
    `Messages that wait to go to the accounting database. ${SLURM_ONLY}.`,
    once(series('hpc_scheduler_accounting_backlog_messages')),
    orDash({ ...COUNT, alarms: [[1000, COLOR.warning]] }),
  ),
  startsStat(),
  omittedJobsStat(),
];

function busiest(title: string, description: string, selector: string, label: string) {
  return timeSeries({
    title,
    description,
    queries: {
      [`{{${label}}}`]: topLines(4, once(pace(selector), label), once(overRange('increase', selector), label), label),
    },
    interval: '20m',
    stacked: true,
    unit: 'reqps',
    absent: SLURM_ONLY,
    width: 6,
  });
}

const graphs = [
  timeSeries({
    title: 'Availability',
    description:
      'At 100%, each scrape of the exporter and each poll for jobs succeeded. Where either failed, other graphs have a gap.',
    queries: {
      exporter: reached(overRange('last_over_time', series('batchsight_cluster_info'))),
      scheduler: once(series('hpc:source_up', 'source="jobs"')),
    },
    legends: { exporter: { text: 'Exporter', color: COLOR.good }, scheduler: line('Scheduler', COLOR.busy) },
    stacked: true,
    ...SHARE,
    absent: 'Prometheus has not reached the exporter in this period',
    width: 6,
  }),
  timeSeries({
    title: 'Has scheduling stalled?',
    description: 'It has if no job starts while work waits and CPUs are idle. A full cluster has no idle CPUs.',
    queries: {
      starts: `3600 * ${series('hpc:cluster_job_starts_per_second')}`,
      waiting: orZero(total(series('hpc:queue_pending_jobs', FOR_RESOURCES)), QUEUE_SUMS_KNOWN),
      idle: total(series('hpc_capacity_nodes', 'status="idle"')),
    },
    legends: {
      starts: line('Starts per hour', COLOR.busy),
      waiting: line('Eligible jobs', COLOR.waiting),
      idle: line('Idle nodes', COLOR.good),
    },
    ...COUNT,
    absent: NO_ANSWER,
    width: 6,
  }),
  timeSeries({
    title: 'Scheduling cycle',
    description: 'How long the last cycle of each kind took.',
    queries: { '{{cycle}}': once(series('hpc_scheduler_cycle_last_seconds'), 'cycle') },
    ...DURATION,
    absent: SLURM_ONLY,
    width: 6,
  }),
  timeSeries({
    title: 'Poll duration',
    description: "How long the exporter's polls for jobs and nodes took.",
    queries: { '{{source}}': once(ofExporters('batchsight_source_duration_seconds', 'source=~"jobs|nodes"'), 'source') },
    ...DURATION,
    absent: 'Prometheus has not reached the exporter in this period',
    width: 6,
  }),
  ...cycleGraphs(),
  busiest(
    'Requests by user',
    "The four who asked most. The exporter's own are under the user that it runs as.",
    history('hpc_scheduler_user_rpcs_total'),
    'user',
  ),
  busiest('Requests by type', 'The four most frequent.', series('hpc_scheduler_rpcs_total'), 'type'),
  ...licenceGraphs(),
];

const sources = table({
  title: 'Sources',
  description: "What each exporter polls. Its page at / has each source's last error. Counts are for the time range.",
  absent: 'Prometheus reaches no exporter',
  width: 24,
  height: 12,
  rows: once(ofExporters('batchsight_source_up'), 'instance', 'source'),
  keys: ['instance', 'source'],
  sortBy: { title: 'Failed polls', descending: true },
  columns: [
    CLUSTER,
    { title: 'Exporter', label: 'instance' },
    { title: 'Source', label: 'source' },
    { title: 'State', query: ofExporters('batchsight_source_up'), looks: HEALTH },
    { title: 'Age', query: `time() - ${ofExporters('batchsight_source_last_success_timestamp_seconds')}`, ...DURATION },
    { title: 'Polled every', query: ofExporters('batchsight_source_interval_seconds'), ...DURATION },
    { title: 'Duration', query: ofExporters('batchsight_source_duration_seconds'), ...DURATION },
    {
      title: 'Failed polls',
      query: rise(ofExporters('batchsight_source_failures_total')),
      ...trouble(COLOR.warning),
    },
    {
      title: 'Records skipped',
      query: rise(ofExporters('batchsight_records_skipped_total')),
      ...trouble(COLOR.warning),
    },
  ],
});

export const health = dashboard({
  name: 'health',
  title: 'Scheduler and exporter health',
  description: 'Is it the scheduler, the exporter or the network? With licences and reservations.',
  sections: [
    eachCluster('', [...answers, ...graphs]),
    { title: 'Licences, reservations and resource quotas', panels: [licencesTable(), reservationsTable(), resourceQuotasTable()] },
    { title: 'Exporters', panels: [sources] },
  ],
});
