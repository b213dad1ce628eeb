import { dashboard, eachCluster } from '../dashboard.js';
import { AMOUNT, BYTES, COUNT, COVERAGE, DURATION, EFFICIENCY, type Format, MONEY, SHARE } from '../fields.js';
import { ALL_OWNERS } from '../links.js';
import { ranking } from '../panels/figures.js';
import { timeSeries } from '../panels/graphs.js';
import { type Column, table } from '../panels/table.js';
import { budgetsTable, diskTable } from '../parts/allowances.js';
import { CLUSTER, NONE_OR_UNKNOWN, NO_ACCOUNTING } from '../parts/columns.js';
import { headline, orDash } from '../parts/figures.js';
import { OWNER_COLUMNS, byOwner, byVariable, depthVariable, mostByOwner, withOwnerKinds } from '../parts/owners.js';
import { type Risen, cpuEfficiency, hours, memoryEfficiency, risenFor, usageStats } from '../parts/usage.js';
import { GIB, HOUR, highest, history, overRange, pace, ratio, rise, series, topLines } from '../promql.js';
import { COLOR } from '../states.js';
import { ownerFilters, ownerMatchers, rowsVariable } from '../variables.js';

const owners = ownerMatchers(ALL_OWNERS);
const chosen = (metric: string, ...matchers: string[]) => series(metric, ...owners, ...matchers);
const chosenHistory = (metric: string, ...matchers: string[]) => history(metric, ...owners, ...matchers);

const inAll = risenFor(...owners);
const each: Risen = (metric, ...matchers) => byOwner(rise(chosenHistory(metric, ...matchers)));

const WASTE = {
  cpu: hours(each, 'hpc_wasted_cpu_seconds_total'),
  gpu: `${byOwner(rise(chosen('hpc_wasted_gpu_seconds_total')))} / ${HOUR}`,
  memory: `${hours(each, 'hpc_wasted_memory_byte_seconds_total')} / ${GIB}`,
};

const BLOCKING = {
  cpu: hours(each, 'hpc_blocking_waste_cpu_seconds_total'),
  gpu: `${byOwner(rise(chosen('hpc_blocking_waste_gpu_seconds_total')))} / ${HOUR}`,
};

const hasAccounting = `group by (cluster) (last_over_time(${series('hpc_finished_wait_seconds_count')}[1h]))`;
const used = usageStats(inAll);
const answers = [
  used.cpuHours,
  used.gpuHours,
  used.serviceUnits,
  headline('Jobs ended', 'Each array task and each requeued attempt counts.', inAll('hpc_finished_jobs_total')),
  used.cpuEfficiency,
  used.memoryEfficiency,
  headline(
    'Wasted CPU-h',
    'Held and not used in the time range. Running jobs count where their use is measured. A dash: none was measured.',
    hours(inAll, 'hpc_wasted_cpu_seconds_total'),
    orDash(COUNT),
  ),
  headline(
    'Period with data',
    'The share of the time range for which Prometheus has accounting. These figures are estimates from samples: ' +
      'for a bill or an annual report, use `batchsight report --format csv`.',
    `clamp_max(count_over_time(${hasAccounting}[$__range:$__interval]) * $__interval_ms / $__range_ms, 1)`,
    COVERAGE,
  ),
];

const waste = (title: string, query: string, what: string, absent = NO_ACCOUNTING, width = 8) =>
  ranking({
    title,
    description: `${what} The ten who waste most, by amount and not by share.`,
    query: `topk by (cluster) (10, ${query} >= 0.5)`,
    label: 'owner',
    color: COLOR.warning,
    ...COUNT,
    absent,
    width,
  });

const blocking = (unit: string, query: string) =>
  waste(
    `Blocking waste in ${unit}-hours, estimated`,
    query,
    `${unit}s that jobs held and did not use, while pending jobs could have used them. This is the waste that mattered.`,
    `No unused ${unit} kept a job waiting, or the use of running jobs is not measured`,
    12,
  );

const wasters = [
  blocking('CPU', BLOCKING.cpu),
  blocking('GPU', BLOCKING.gpu),
  waste('Wasted CPU-hours', WASTE.cpu, 'Held and not used in the time range, running jobs included.'),
  waste(
    'Wasted GPU-hours',
    WASTE.gpu,
    'GPUs held, by the share of the time that they were unused.',
    "No GPU was wasted, or no GPU's use is being read",
  ),
  waste('Wasted GiB-hours', WASTE.memory, 'Memory held beyond the peak, by jobs that ended in the time range.'),
];

const ownerRows = { width: 24, height: 9, keys: ['owner'] };

const cpuHours = hours(each, 'hpc_usage_cpu_allocated_seconds_total');
const jobsEnded = each('hpc_finished_jobs_total');
const period = table({
  ...ownerRows,
  title: 'In the time range, by ${by:text}',
  description:
    'The largest users of CPUs, up to Table rows. Waits and memory are of jobs that ended; the rest includes ' +
    'running jobs. Jobs without a group, as on LSF, count under their project. For CSV, choose Inspect, then Data.',
  absent: NO_ACCOUNTING,
  rows: withOwnerKinds(highest(`${cpuHours} > 0`)),
  sortBy: { title: 'CPU-hours', descending: true },
  columns: [
    CLUSTER,
    ...OWNER_COLUMNS,
    { title: 'CPU-hours', query: cpuHours, ...COUNT, pixels: 112 },
    { title: 'GPU-hours', query: hours(each, 'hpc_usage_gpu_allocated_seconds_total'), ...COUNT },
    { title: 'Service units', query: each('hpc_usage_service_units_total'), ...COUNT, pixels: 108 },
    { title: 'Cost', query: each('hpc_usage_cost_total'), ...MONEY },
    { title: 'Jobs ended', query: jobsEnded, ...COUNT },
    { title: 'Mean wait', query: ratio(each('hpc_finished_waited_seconds_total'), jobsEnded), ...DURATION },
    { title: 'CPU eff.', query: cpuEfficiency(each), ...EFFICIENCY, decimals: 1 },
    { title: 'Memory eff.', query: memoryEfficiency(each), ...SHARE },
    { title: 'Wasted CPU-h', query: WASTE.cpu, ...COUNT, pixels: 120 },
    { title: 'Blocking CPU-h', query: BLOCKING.cpu, ...COUNT, pixels: 125 },
    { title: 'Wasted GPU-h', query: WASTE.gpu, ...COUNT, pixels: 120 },
    { title: 'Wasted GiB-h', query: WASTE.memory, ...COUNT, pixels: 120 },
    { title: 'Disk now', query: byOwner(chosen('hpc_disk_used_bytes', 'kind="$by"')), ...BYTES },
  ],
});

const RUNNING = 'state="running"';
const now = (metric: string, state = RUNNING) => byOwner(chosen(metric, state));
const meanAndPeak = (what: string): Column[] => [
  { title: `Mean ${what}`, query: ratio(now(`hpc_workload_${what}_used_bytes`), now('hpc_workload_jobs')), ...BYTES },
  { title: `Peak ${what}`, query: mostByOwner(chosen(`hpc_workload_largest_${what}_used_bytes`, RUNNING)), ...BYTES },
];
const slots = now('hpc_workload_cpus', 'state=~"running|pending"');
const present = table({
  ...ownerRows,
  title: 'Now, by ${by:text}',
  description:
    'A slot is a CPU. Efficiency, memory, swap and CPU time are of running jobs, and are dashes where the scheduler ' +
    'does not report them. Peak is the largest single job.',
  absent: NONE_OR_UNKNOWN,
  rows: withOwnerKinds(highest(`${slots} > 0`)),
  sortBy: { title: 'Running slots', descending: true },
  columns: [
    CLUSTER,
    ...OWNER_COLUMNS,
    { title: 'Running slots', query: `${now('hpc_workload_cpus')} or 0 * ${slots}`, ...COUNT },
    { title: 'Pending slots', query: `${now('hpc_workload_cpus', 'state="pending"')} or 0 * ${slots}`, ...COUNT },
    {
      title: 'CPU eff.',
      query: ratio(now('hpc_workload_cpu_used_seconds'), now('hpc_workload_cpu_allocated_seconds')),
      ...EFFICIENCY,
    },
    ...meanAndPeak('memory'),
    ...meanAndPeak('swap'),
    { title: 'CPU time', query: now('hpc_workload_cpu_used_seconds'), ...DURATION },
  ],
});

const largest = byOwner(overRange('increase', chosenHistory('hpc_usage_cpu_allocated_seconds_total')));
const NOT_LISTED = "This scheduler's listing of jobs lacks it, or nothing ran";
const overTime = (
  title: string,
  description: string,
  query: string,
  format: Format,
  more: { stacked?: boolean; interval?: string; absent?: string } = {},
) =>
  timeSeries({
    title,
    description: `${description} For the ten who held the most CPU-hours.`,
    queries: { '{{owner}}': topLines(10, query, largest, 'owner') },
    ...format,
    absent: NONE_OR_UNKNOWN,
    width: 6,
    ...more,
  });

const then = (metric: string, state = RUNNING) => byOwner(chosenHistory(metric, state));
const hourly: Risen = (metric) => byOwner(pace(chosenHistory(metric)));
const graphs = [
  overTime('Running slots', 'CPUs held.', then('hpc_workload_cpus'), COUNT, { stacked: true }),
  overTime('Pending slots', 'CPUs asked for.', then('hpc_workload_cpus', 'state="pending"'), COUNT, { stacked: true }),
  overTime(
    'CPU time, in CPUs busy',
    'It counts while a job runs, or when it ends if neither the nodes nor the scheduler measure it before.',
    hourly('hpc_usage_cpu_used_seconds_total'),
    AMOUNT,
    { stacked: true, interval: '1h', absent: NO_ACCOUNTING },
  ),
  overTime('CPU efficiency', 'CPU time used, over that used and wasted.', cpuEfficiency(hourly), SHARE, {
    interval: '1h',
    absent: NO_ACCOUNTING,
  }),
  overTime(
    'Mean memory',
    'Of a running job.',
    ratio(then('hpc_workload_memory_used_bytes'), then('hpc_workload_jobs')),
    BYTES,
    { absent: NOT_LISTED },
  ),
  overTime(
    'Peak memory',
    'Of the largest running job.',
    mostByOwner(chosenHistory('hpc_workload_largest_memory_used_bytes', RUNNING)),
    BYTES,
    { absent: NOT_LISTED },
  ),
  overTime('Swap', 'Of all running jobs.', then('hpc_workload_swap_used_bytes'), BYTES, { absent: NOT_LISTED }),
  overTime('Disk', 'Over all file systems.', byOwner(chosenHistory('hpc_disk_used_bytes', 'kind="$by"')), BYTES, {
    absent: 'Disk use is by user, group or project, where it is configured',
  }),
];

export const usage = dashboard({
  name: 'usage',
  title: 'Usage by owner',
  description: 'Who used and wasted what, against budgets and quotas.',
  variables: [
    byVariable(),
    ...ownerFilters(ALL_OWNERS, 'hpc_usage_cpu_allocated_seconds_total|hpc_workload_jobs'),
    depthVariable(),
    rowsVariable(),
  ],
  refresh: '15m',
  sections: [
    eachCluster('', [...answers, ...wasters]),
    { title: 'Each owner', panels: [period, present] },
    { title: 'Budgets and quotas', panels: [budgetsTable(chosen, 8), diskTable(chosen, 9)] },
    eachCluster('over time', graphs),
  ],
});
