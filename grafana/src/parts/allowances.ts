// Budgets and disk quotas. `select` picks the series of a metric that the dashboard is about.
import { BYTES, COUNT, DATE, FULLNESS } from '../fields.js';
import { type Column, table } from '../panels/table.js';
import { once, ratio, series } from '../promql.js';
import { COLOR } from '../states.js';
import { CLUSTER } from './columns.js';

export type Select = (metric: string) => string;

const plain = (text: string) => ({ text, color: COLOR.plain });
const POOLS = {
  service_units: plain('Service units'),
  cpu_hours: plain('CPU-hours'),
  gpu_hours: plain('GPU-hours'),
  cost: plain('Money'),
};

/** `expression` with a label `whom` that joins those of `labels` that it has. */
const named = (expression: string, labels: string[]) =>
  `label_replace(label_join(${expression}, "whom", " ", ${labels.map((label) => `"${label}"`).join(', ')}), ` +
  '"whom", "$1", "whom", " *(.*?) *")';

const BUDGET_KEYS = ['budget', 'origin', 'pool', 'user', 'group', 'account', 'project', 'qos', 'queue'];

const NO_BUDGET = 'No budget applies. Set one under `budgets` in the configuration, or as GrpTRESMins in Slurm';

export function budgetsTable(select: Select, height: number, absent = NO_BUDGET) {
  const [limit, used] = [series('hpc_budget_limit'), series('hpc_budget_used')];
  const left = `clamp_min(${limit} - ${used}, 0)`;
  // The scheduler's figure decays, and is sometimes reset. The hour of a reset says nothing about spending.
  const theirs = series('hpc_budget_used', 'origin="scheduler"');
  const inAnHour = `(${theirs} >= 0.5 * ${theirs} offset 1h) - ${theirs} offset 1h`;
  const perSecond =
    `(${ratio(used, `time() - ${series('hpc_budget_start_timestamp_seconds')}`)} or ` +
    `clamp_min(avg_over_time((${inAnHour})[7d:1h]) / 3600 or deriv(${theirs}[1h]), 0))`;
  const runsOut = `(time() + ${ratio(left, perSecond)})`;
  const inPeriod = `${runsOut} unless ${runsOut} > ${series('hpc_budget_end_timestamp_seconds')}`;
  return table({
    title: 'Budgets',
    description:
      'Spend includes running jobs, and is as of the end of the time range. The pace is the mean of the ' +
      "budget's period so far; for a limit of the scheduler's own, which has no period, that of the last week. " +
      'The date supposes that the pace holds.',
    absent,
    width: 24,
    height,
    rows: named(once(select('hpc_budget_limit'), ...BUDGET_KEYS), BUDGET_KEYS.slice(3)),
    keys: BUDGET_KEYS,
    sparse: true,
    sortBy: { title: 'Spent %', descending: true },
    columns: [
      CLUSTER,
      { title: 'Budget', label: 'budget' },
      { title: 'Owner', label: 'whom' },
      { title: 'Set by', label: 'origin' },
      { title: 'Unit', label: 'pool', looks: POOLS },
      { title: 'Limit', query: limit, ...COUNT },
      { title: 'Spent', query: used, ...COUNT },
      { title: 'Spent %', query: ratio(used, limit), ...FULLNESS },
      { title: 'Left', query: left, ...COUNT },
      { title: 'Spent per day', query: `86400 * ${perSecond}`, ...COUNT },
      {
        title: 'Runs out',
        query: `1 + (${left} == 0) or 1000 * (${inPeriod}) or 0 * ${perSecond}`,
        ...DATE,
        looks: { 0: { text: 'Not at this rate', color: COLOR.good }, 1: { text: 'Spent', color: COLOR.bad } },
      },
      { title: 'Period ends', query: `1000 * ${series('hpc_budget_end_timestamp_seconds')}`, ...DATE },
    ],
  });
}

const DISK_KEYS = ['filesystem', 'scope', 'kind', 'user', 'group', 'project'];
export const NO_DISK = 'No disk use is known. List file systems under `disk` in the configuration';

/** Use over the first limit that it meets. */
export const quotaShare = (select: Select, unit: 'bytes' | 'inodes') =>
  ratio(
    select(`hpc_disk_used_${unit}`),
    `${series(`hpc_disk_soft_limit_${unit}`)} or ${series(`hpc_disk_hard_limit_${unit}`)}`,
  );

export function diskTable(select: Select, height: number, absent = NO_DISK) {
  const figure = (title: string, metric: string, format = COUNT): Column => ({
    title,
    query: series(metric),
    ...format,
  });
  return table({
    title: 'Disk',
    description:
      'Space and files against the soft limit, or the hard one if there is no other. The same files count under ' +
      'their user, group and project, so rows of different kinds do not add up. A dash is a limit that is not set.',
    absent,
    width: 24,
    height,
    rows: named(once(select('hpc_disk_used_bytes'), ...DISK_KEYS), DISK_KEYS.slice(3)),
    keys: DISK_KEYS,
    sparse: true,
    sortBy: { title: 'Space %', descending: true },
    columns: [
      CLUSTER,
      { title: 'File system', label: 'filesystem' },
      { title: 'Fileset', label: 'scope' },
      { title: 'Kind', label: 'kind' },
      { title: 'Owner', label: 'whom' },
      figure('Space', 'hpc_disk_used_bytes', BYTES),
      figure('Soft limit', 'hpc_disk_soft_limit_bytes', BYTES),
      figure('Hard limit', 'hpc_disk_hard_limit_bytes', BYTES),
      { title: 'Space %', query: quotaShare(series, 'bytes'), ...FULLNESS },
      figure('Files', 'hpc_disk_used_inodes'),
      figure('Soft file limit', 'hpc_disk_soft_limit_inodes'),
      figure('Hard file limit', 'hpc_disk_hard_limit_inodes'),
      { title: 'Files %', query: quotaShare(series, 'inodes'), ...FULLNESS },
    ],
  });
}
