import { dashboard, eachCluster } from '../dashboard.js';
import { AMOUNT, COUNT, COVERAGE, DURATION, MOMENT, MONEY, SHARE, trouble } from '../fields.js';
import { timeSeries } from '../panels/graphs.js';
import { type Column, table } from '../panels/table.js';
import { CLUSTER, NODE } from '../parts/columns.js';
import { headline, orDash } from '../parts/figures.js';
import {
  HOUR,
  among,
  eachOf,
  once,
  orZero,
  overRange,
  quantile,
  ratio,
  rise,
  riseInStep,
  series,
  total,
} from '../promql.js';
import { CLOUD_ACTIVITIES, CLOUD_EVENTS, COLOR, line } from '../states.js';
import { filter, hiddenNumber } from '../variables.js';

const CHOSEN = 'node_class=~"$node_class"';
const cloud = (name: string, ...matchers: string[]) => series(`hpc_autoscaler_${name}`, CHOSEN, ...matchers);
const NO_CLOUD = 'No cloud nodes. Outside Slurm, name them under `autoscaler` in the configuration';
const ESTIMATE = 'An estimate from the configured hourly prices, in their currency.';
const NO_PRICE = 'A dash: no price is set.';

const DAY = 24 * HOUR;
const MONTH_SO_FAR = `(day_of_month() - 1) * ${DAY} + hour() * ${HOUR} + minute() * 60 + 60`;
const MONTH_LEFT = `scalar(days_in_month() * ${DAY} - $month_s)`;

const spent = (window: string, ...by: string[]) => total(`increase(${cloud('cost_total')}[${window}])`, ...by);
const hourly = (...by: string[]) => `${HOUR} * ${total(`rate(${cloud('cost_total')}[15m])`, ...by)}`;
const watched = (window: string) => `240 * count_over_time(group by (cluster) (${cloud('nodes')})[${window}:4m])`;
/** The mean of `cost` a second over the last week, or over as much of it as has data. */
function forecast(cost: (window: string) => string): string {
  return `${cost('${month_s}s')} + ${MONTH_LEFT} * ${cost('7d')} / on (cluster) group_left () (${watched('7d')})`;
}
const happened = (event: string, ...by: string[]) =>
  `round(${total(rise(cloud('events_total', `event="${event}"`)), ...by)})`;
const bootTime = (fraction: number, ...by: string[]) =>
  quantile(fraction, rise(cloud('boot_seconds_bucket')), ...by);
const WHOLE_MONEY = orDash(COUNT);

const answers = [
  headline(
    'Powered on',
    'Cloud nodes that are not off. A dash: there are none.',
    total(cloud('nodes', 'activity!="off"')),
    orDash(COUNT),
  ),
  headline('Est. per hour', `Over the last 15 minutes. ${ESTIMATE} ${NO_PRICE}`, hourly(), orDash(MONEY)),
  headline(
    'Est. month so far',
    `Since the month began in UTC, as far as Prometheus has data. ${ESTIMATE} ${NO_PRICE}`,
    spent('${month_s}s'),
    WHOLE_MONEY,
  ),
  headline(
    'Month with data',
    'The share of the month so far for which Prometheus has data. Both monthly estimates leave out the rest.',
    `clamp_max(${watched('${month_s}s')} / $month_s, 1)`,
    orDash(COVERAGE),
  ),
  headline(
    'Est. whole month',
    `So far, and the rest at last week's pace. ${ESTIMATE} ${NO_PRICE}`,
    forecast(spent),
    WHOLE_MONEY,
  ),
  headline(
    'Booting or idle',
    'The share of paid node time in the time range that was spent booting or idle. A dash: no node was on.',
    ratio(
      total(rise(cloud('node_seconds_total', 'activity=~"booting|idle"'))),
      total(rise(cloud('node_seconds_total', 'activity=~"booting|idle|busy"'))),
    ),
    orDash(SHARE),
  ),
  headline(
    'Failed starts',
    'In the time range. A dash: no cloud nodes.',
    happened('start_failed'),
    orDash(trouble(COLOR.warning)),
  ),
  headline(
    'Nodes lost',
    'In the time range. An ordinary power-down is no loss. A dash: no cloud nodes.',
    happened('lost'),
    orDash(trouble()),
  ),
];

const { ready, stopped, start_failed, lost } = CLOUD_EVENTS;
const { busy, booting, idle } = CLOUD_ACTIVITIES;
const cloudQueues = overRange('last_over_time', series('hpc:cloud_queue_info', CHOSEN));
const depth = total(among(series('hpc:queue_jobs', 'state="pending"'), cloudQueues, 'queue'));
const graph = { absent: NO_CLOUD, width: 8, height: 8 };

const graphs = [
  timeSeries({
    ...graph,
    title: 'Events over queue depth',
    description:
      'Bars count the events of their time. The line is the most jobs that waited in queues with cloud nodes.',
    queries: {
      ...eachOf(
        { ready, stopped, start_failed, lost },
        (event) => `round(${total(riseInStep(cloud('events_total', `event="${event}"`)))})`,
      ),
      depth: `max_over_time(${depth}[$__interval:2m])`,
    },
    legends: { ...CLOUD_EVENTS, depth: line('Jobs pending', COLOR.waiting) },
    bars: true,
    interval: '30m',
    ...COUNT,
  }),
  timeSeries({
    ...graph,
    title: 'Cloud nodes',
    description: 'Those that are not off, by what they do.',
    queries: eachOf(CLOUD_ACTIVITIES, (activity) => total(cloud('nodes', `activity="${activity}"`))),
    legends: CLOUD_ACTIVITIES,
    stacked: true,
    ...COUNT,
  }),
  timeSeries({
    ...graph,
    title: 'Estimated cost per hour',
    description: ESTIMATE,
    queries: eachOf(
      { busy, booting, idle },
      (activity) => `${HOUR} * ${total(`rate(${cloud('cost_total', `activity="${activity}"`)}[$__interval])`)}`,
    ),
    legends: CLOUD_ACTIVITIES,
    bars: true,
    interval: '30m',
    ...MONEY,
    absent: 'No cloud nodes, or no hourly_price in the configuration',
  }),
];

const CLASS: Column = { title: 'Class', label: 'node_class', pixels: 100 };
const costOf = (activity: string) => total(rise(cloud('cost_total', `activity="${activity}"`)), 'node_class');
const classes = table({
  title: 'Each class',
  description: `In the time range, but for the hour and the month. Lost jobs were running on a lost node, and their CPU-hours are discarded. ${ESTIMATE}`,
  absent: NO_CLOUD,
  width: 24,
  height: 5,
  rows: total(cloud('nodes'), 'node_class'),
  keys: ['node_class'],
  sortBy: { title: 'Month so far', descending: true },
  columns: [
    CLUSTER,
    CLASS,
    { title: 'Per hour', query: hourly('node_class'), ...MONEY },
    { title: 'Month so far', query: spent('${month_s}s', 'node_class'), ...MONEY, pixels: 125 },
    { title: 'Whole month', query: forecast((window) => spent(window, 'node_class')), ...MONEY, pixels: 115 },
    ...Object.entries({ busy, booting, idle }).map(([activity, { text }]) => ({
      title: `${text} cost`,
      query: costOf(activity),
      ...MONEY,
    })),
    { title: 'Starts', query: happened('ready', 'node_class'), ...COUNT, pixels: 70 },
    { title: 'Median boot', query: bootTime(0.5, 'node_class'), ...DURATION },
    { title: '95% boot', query: bootTime(0.95, 'node_class'), ...DURATION },
    { title: 'Lost nodes', query: happened('lost', 'node_class'), ...trouble() },
    { title: 'Lost jobs', query: `round(${total(rise(cloud('lost_jobs_total')), 'node_class')})`, ...trouble() },
    {
      title: 'Lost CPU-h',
      query: `${total(rise(cloud('lost_cpu_seconds_total')), 'node_class')} / ${HOUR}`,
      ...AMOUNT,
    },
  ],
});

const ownersRate = series('hpc:cloud_owner_cost_per_second', CHOSEN);
const ownersCost = (window: string) => `sum by (cluster, payer) (240 * sum_over_time(${ownersRate}[${window}:4m]))`;
const payers = table({
  title: 'Estimated cost by project',
  description: `Busy time, shared among the listed jobs on each node; by project, or else account, or else group. ${ESTIMATE}`,
  absent: 'No job ran on a priced cloud node this month',
  width: 12,
  rows: ownersCost('${month_s}s'),
  keys: ['payer'],
  sortBy: { title: 'Month so far', descending: true },
  columns: [
    CLUSTER,
    { title: 'Project', label: 'payer' },
    { title: 'Per hour', query: `240 * sum by (cluster, payer) (sum_over_time(${ownersRate}[899s:1m]))`, ...MONEY },
    { title: 'Month so far', query: ownersCost('${month_s}s'), ...MONEY },
    { title: 'Whole month', query: forecast(ownersCost), ...MONEY },
  ],
});

const recent = (...matchers: string[]) => `(${cloud('event_timestamp_seconds', ...matchers)} >= time() - $__range_s)`;
const times = (kinds: string) => total(`sgn${recent(`event=~"${kinds}"`)}`, 'node');
const starts = times('start_requested');
const restless = table({
  title: 'Nodes started most often',
  description: 'Among the recent events in the time range. Many starts of one node mean that it is stopped too soon.',
  absent: 'No node was started in this period',
  width: 12,
  rows: starts,
  keys: ['node'],
  sortBy: { title: 'Starts', descending: true },
  columns: [
    CLUSTER,
    NODE,
    { title: 'Starts', query: starts, ...COUNT },
    { title: 'Failed or lost', query: orZero(times('start_failed|lost'), starts), ...trouble() },
  ],
});

const EVENT_KEYS = ['sequence', 'node', 'event'];
const events = table({
  title: 'Events',
  description:
    'Those in the time range among the latest autoscaler.recent_events. For earlier ones, move the end of the range.',
  absent: 'None in this period',
  width: 24,
  height: 10,
  rows: once(recent(), ...EVENT_KEYS, 'node_class', 'reason'),
  keys: EVENT_KEYS,
  complete: true,
  sortBy: { title: 'When', descending: true },
  columns: [
    CLUSTER,
    { title: 'When', query: `1000 * ${recent()}`, ...MOMENT, pixels: 130 },
    NODE,
    CLASS,
    { title: 'Event', label: 'event', looks: CLOUD_EVENTS, pixels: 160 },
    { title: 'Reason', label: 'reason' },
  ],
});

export const autoscaler = dashboard({
  name: 'autoscaler',
  title: 'Autoscaler',
  description: 'What the autoscaler did, whether it worked, and what it cost.',
  variables: [filter('node_class', 'Class', series('hpc_autoscaler_nodes')), hiddenNumber('month_s', MONTH_SO_FAR)],
  events: [
    {
      name: 'Failed starts and lost nodes',
      color: COLOR.bad,
      query: `1000 * ${once(cloud('event_timestamp_seconds', 'event=~"start_failed|lost"'), ...EVENT_KEYS, 'reason')}`,
      text: '{{cluster}} {{node}}: {{event}} {{reason}}',
    },
  ],
  refresh: '5m',
  sections: [
    eachCluster('', [...answers, ...graphs]),
    { title: 'Cost and outcome. The monthly figures cover only the month with data, above', panels: [classes, payers, restless] },
    { title: 'Events', panels: [events] },
  ],
});
