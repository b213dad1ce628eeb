import { dashboard, eachCluster } from '../dashboard.js';
import { AMOUNT, COUNT, SHARE } from '../fields.js';
import { CLICKED, pageLink, rowLink } from '../links.js';
import { ranking } from '../panels/figures.js';
import { timeSeries } from '../panels/graphs.js';
import { table } from '../panels/table.js';
import { CLUSTER, QUEUE, USER } from '../parts/columns.js';
import { copied, once, overRange, series, sumOf, topLines } from '../promql.js';
import { COLOR } from '../states.js';
import { choice } from '../variables.js';

const KEYS = ['queue', 'account', 'user'];
const NO_TREE = 'No such level. Torque and PBS report no fair share; elsewhere it must be switched on';

const level = (metric: string) => series(`hpc_fairshare_${metric}`, 'parent="$parent"');
const figure = (metric: string) => once(level(metric), ...KEYS);
/** Siblings compete with each other alone, so this is what decides, on every scheduler. */
const amongSiblings = (metric: string) =>
  `(${figure(metric)} / on (cluster, queue) group_left () (${sumOf(figure(metric), 'queue')} > 0))`;
const share = amongSiblings('shares');
const usage = amongSiblings('usage_seconds');
const overuse = `${usage} / (${share} > 0)`;
const OVERUSE = { ...AMOUNT, unit: 'suffix:×' };

/** With the label `name`: the user or else the account. */
const named = (query: string) => copied(copied(query, 'name', 'account'), 'name', 'user');

const answers = [
  ranking({
    title: 'Usage over share',
    description:
      'Above 1, an entry has had more than its share among its siblings, and its jobs lose priority. Where each queue has a tree, this is the highest.',
    query: `topk by (cluster) (10, ${once(named(overuse), 'name')})`,
    label: 'name',
    ...OVERUSE,
    alarms: [
      [0, COLOR.good],
      [1, COLOR.warning],
    ],
    absent: NO_TREE,
    width: 10,
  }),
  timeSeries({
    title: 'Usage among siblings',
    description: 'Decayed usage, as the scheduler counts it, of the ten heaviest. It is not a bill.',
    queries: {
      '{{name}} {{queue}}': named(
        topLines(10, usage, once(overRange('avg_over_time', level('usage_seconds')), ...KEYS), ...KEYS),
      ),
    },
    stacked: true,
    ...SHARE,
    absent: NO_TREE,
    width: 14,
    height: 8,
  }),
];

const tree = table({
  title: 'Below $parent',
  description:
    "Click an account to go down a level. Share and usage are parts of this level. The factor is the scheduler's " +
    'own; higher goes first.',
  absent: NO_TREE,
  width: 24,
  height: 12,
  rows: figure('depth'),
  keys: KEYS,
  sparse: true,
  complete: true,
  sortBy: { title: 'Usage over share', descending: true },
  columns: [
    CLUSTER,
    { title: 'Account', label: 'account', links: [rowLink('The level below', 'fairshare', { parent: CLICKED }), pageLink('accounts')] },
    { ...USER, pixels: 130 },
    QUEUE,
    { title: 'Shares', query: figure('shares'), ...COUNT },
    { title: 'Share', query: share, ...SHARE },
    { title: 'Usage', query: usage, ...SHARE },
    { title: 'Usage over share', query: overuse, ...OVERUSE, alarms: [[1, COLOR.warning]] },
    { title: 'Share of cluster', query: figure('share_ratio'), ...SHARE },
    { title: 'Factor', query: figure('factor'), unit: 'none', decimals: 3 },
  ],
});

export const fairshare = dashboard({
  name: 'fairshare',
  title: 'Fair share',
  description: 'Share against usage, one level of the tree at a time.',
  variables: [choice('parent', 'Level below', series('hpc_fairshare_depth'), 'root')],
  sections: [eachCluster('below $parent', answers), { title: 'The tree', panels: [tree] }],
});
