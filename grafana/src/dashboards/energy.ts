import { dashboard, eachCluster } from '../dashboard.js';
import { AMOUNT, COUNT, COVERAGE, MONEY, SHARE, WATTS } from '../fields.js';
import { ranking } from '../panels/figures.js';
import { timeSeries } from '../panels/graphs.js';
import { table } from '../panels/table.js';
import { CLUSTER } from '../parts/columns.js';
import { headline, orDash } from '../parts/figures.js';
import { OWNER_COLUMNS, byOwner, byVariable, depthVariable, withOwnerKinds } from '../parts/owners.js';
import { HOUR, highest, history, pace, ratio, rise, series, total } from '../promql.js';
import { CAPACITY, COLOR, type Looks } from '../states.js';
import { rowsVariable } from '../variables.js';

const KWH = 1000 * HOUR;
const NO_METERS = 'No node has a meter that the node role or Slurm reads';
const METHOD =
  "A node's idle power is split among its jobs by their CPUs, and the rest by the CPUs that they keep busy. " +
  "A GPU's energy goes to the job that holds it.";

const JOBS = history('hpc_usage_energy_joules_total');
const IDLE_JOBS = series('hpc_idle_job_energy_joules_total');
const UNALLOCATED = series('hpc_unallocated_energy_joules_total');
const IDLE_NODES = series('hpc_idle_node_energy_joules_total');
const METERED = series('hpc_metered_energy_joules_total');

/** Sums a counter's rise for a cluster or for each owner. */
type Sum = (expression: string) => string;

const kwh = (sum: Sum, counter: string) => `${sum(rise(counter))} / ${KWH}`;
const kilograms = (sum: Sum) => `${sum(rise(series('hpc_usage_emissions_grams_total')))} / 1000`;
const cost = (sum: Sum) => sum(rise(series('hpc_usage_energy_cost_total')));
const meteredShare = (sum: Sum) =>
  `clamp_max(${ratio(sum(rise(series('hpc_usage_metered_cpu_seconds_total'))), sum(rise(history('hpc_usage_cpu_allocated_seconds_total'))))}, 1)`;

const energyStat = (title: string, description: string, counter: string) =>
  headline(title, `${description} In the time range, without PUE. A dash: no meter.`, kwh(total, counter), orDash(AMOUNT));

const answers = [
  energyStat('Metered kWh', 'All that the meters measured, which is the sum of the next two figures.', METERED),
  energyStat('Jobs kWh', METHOD, JOBS),
  energyStat('Unallocated kWh', 'What no job held: idle nodes, and the free part of the others.', UNALLOCATED),
  energyStat('Idle nodes kWh', 'The part of the unallocated energy that nodes with no job used.', IDLE_NODES),
  energyStat('Idle jobs kWh', "The part of the jobs' energy that they used while they had the exception Idle.", IDLE_JOBS),
  headline('Jobs kg CO2e', 'With PUE. A dash: set energy.grams_per_kwh.', kilograms(total), orDash(AMOUNT)),
  headline('Jobs cost', 'Of their energy, with PUE. A dash: set energy.price_per_kwh.', cost(total), orDash(MONEY)),
  headline(
    'Share metered',
    "The share of the jobs' CPU-hours that ran on a metered node. The energy of the rest is not estimated.",
    meteredShare(total),
    orDash(COVERAGE),
  ),
];

const METERS = {
  cray: { text: 'Cray: the whole node', color: COLOR.teal },
  ipmi: { text: 'IPMI: the whole node', color: COLOR.planned },
  acpi: { text: 'ACPI: the whole node', color: COLOR.busy },
  rapl: { text: 'RAPL and GPUs only', color: COLOR.waiting },
  scheduler: { text: "The scheduler's figure", color: COLOR.pink },
  gpu: { text: 'GPUs only', color: COLOR.inert },
} satisfies Looks;

const watts = (counter: string) => total(pace(counter));
const wattsWithout = (whole: string, part: string) => `clamp_min(${watts(whole)} - ${watts(part)}, 0)`;
const graph = { bars: true, interval: '20m', ...WATTS, absent: NO_METERS, width: 8, height: 9 };

const graphs = [
  timeSeries({
    ...graph,
    title: 'Power by use',
    description: `The mean in the time of each bar. ${METHOD}`,
    queries: {
      working: wattsWithout(series('hpc_usage_energy_joules_total'), IDLE_JOBS),
      idleJobs: watts(IDLE_JOBS),
      free: wattsWithout(UNALLOCATED, IDLE_NODES),
      idleNodes: watts(IDLE_NODES),
    },
    legends: {
      working: { text: 'Working jobs', color: CAPACITY.allocated.color },
      idleJobs: { text: 'Idle jobs', color: COLOR.warning },
      free: { text: 'Free part of nodes in use', color: 'super-light-green' },
      idleNodes: { text: 'Idle nodes', color: CAPACITY.idle.color },
    },
  }),
  timeSeries({
    ...graph,
    title: 'Power by meter',
    description:
      'Each node counts once, under its most complete meter. RAPL leaves out fans, disks, the network and power supplies.',
    queries: { '{{meter}}': total(pace(METERED), 'meter') },
    legends: METERS,
  }),
  ranking({
    title: 'kWh by ${by:text}',
    description: `The ten whose jobs used most. ${METHOD}`,
    query: `topk by (cluster) (10, ${kwh(byOwner, JOBS)} > 0)`,
    label: 'owner',
    color: CAPACITY.allocated.color,
    ...AMOUNT,
    absent: NO_METERS,
    width: 8,
    height: 9,
  }),
];

const owners = table({
  title: 'In the time range, by ${by:text}',
  description: `${METHOD} CO2e and cost include PUE. For exact figures, use \`batchsight report\`.`,
  absent: NO_METERS,
  width: 24,
  height: 10,
  rows: withOwnerKinds(highest(`${kwh(byOwner, JOBS)} > 0`)),
  keys: ['owner'],
  sortBy: { title: 'kWh', descending: true },
  columns: [
    CLUSTER,
    ...OWNER_COLUMNS,
    { title: 'kWh', query: kwh(byOwner, JOBS), ...AMOUNT },
    { title: 'kWh while idle', query: kwh(byOwner, IDLE_JOBS), ...AMOUNT },
    { title: 'kg CO2e', query: kilograms(byOwner), ...AMOUNT },
    { title: 'Cost', query: cost(byOwner), ...MONEY },
    { title: 'CPU-hours', query: `${byOwner(rise(history('hpc_usage_cpu_allocated_seconds_total')))} / ${HOUR}`, ...COUNT },
    { title: 'Share metered', query: meteredShare(byOwner), ...SHARE },
  ],
});

export const energy = dashboard({
  name: 'energy',
  title: 'Energy',
  description: 'What the nodes use, for whom, and how much of it idle nodes and idle jobs burn.',
  variables: [byVariable(), depthVariable(), rowsVariable()],
  refresh: '15m',
  sections: [
    eachCluster('idle power is split by allocation, and the rest by use', [...answers, ...graphs]),
    { title: 'Each owner', panels: [owners] },
  ],
});
