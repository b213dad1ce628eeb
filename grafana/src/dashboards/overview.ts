import { dashboard, eachCluster } from '../dashboard.js';
import { BYTES, COUNT, SHARE, trouble } from '../fields.js';
import { link, rowLink } from '../links.js';
import { table } from '../panels/table.js';
import { CLUSTER } from '../parts/columns.js';
import {
  capacityGraph,
  exceptionsStat,
  headline,
  leadingTo,
  orDash,
  reasonsGraph,
  runningStat,
  schedulerStat,
  waitingStat,
} from '../parts/figures.js';
import { exceptionsTable } from '../parts/jobs.js';
import { NODES_OUT, nodesOutTable } from '../parts/nodes.js';
import { queuesTable } from '../parts/queues.js';
import { NODES_KNOWN, countOf, once, orZero, ratio, series, total } from '../promql.js';
import { COLOR, SEVERITIES } from '../states.js';

const poweredOn = (metric: string) => total(series(metric, 'status!="powered_off"'));
const allocatedShare = (metric: string) => ratio(total(series(metric, 'status="allocated"')), poweredOn(metric));

const answers = [
  schedulerStat(),
  headline(
    'CPUs allocated',
    'The share that jobs hold. Powered-off nodes are left out; nodes out of service are not.',
    allocatedShare('hpc_capacity_cpus'),
    leadingTo(SHARE, link('By whom', 'usage')),
  ),
  headline(
    'CPUs used',
    'The share of the same CPUs that is busy, as the nodes measure it.',
    ratio(series('hpc:cluster_cpus_used'), poweredOn('hpc_capacity_cpus')),
    leadingTo(SHARE, link('Cluster load', 'load')),
  ),
  headline(
    'GPUs allocated',
    'The share that jobs hold, each MIG slice counted as one. A dash: no GPUs, or no node data.',
    allocatedShare('hpc_capacity_gpus'),
    leadingTo(orDash(SHARE), link('GPUs', 'gpus')),
  ),
  runningStat(),
  waitingStat(),
  headline(
    'Nodes offline',
    'Nodes that are down, draining, drained, in maintenance or in an unknown state.',
    orZero(countOf(once(NODES_OUT, 'node')), NODES_KNOWN),
    leadingTo(trouble(COLOR.warning), link('Cluster load', 'load')),
  ),
  exceptionsStat(),
];

const firing = countOf(series('ALERTS', 'alertstate="firing"'), 'alertname', 'severity');
const runbook = { title: 'Runbook', url: '${__data.fields["Pages"]:raw}/runbooks#${__value.raw}' };
const alerts = table({
  title: 'Alerts',
  description: 'The shipped alerts that fire now. Each name leads to its runbook.',
  absent: 'None fires, or the alert rules are not loaded',
  width: 10,
  rows: firing,
  keys: ['alertname', 'severity'],
  complete: true,
  sortBy: { title: 'Severity' },
  columns: [
    CLUSTER,
    {
      title: 'Alert',
      label: 'alertname',
      links: [runbook, rowLink('Jobs', 'jobs'), rowLink('Nodes', 'load'), rowLink('Health', 'health')],
    },
    { title: 'Severity', label: 'severity', looks: SEVERITIES, pixels: 100 },
    { title: 'Firing', query: firing, ...COUNT, pixels: 70 },
  ],
});

export const overview = dashboard({
  name: 'overview',
  title: 'Cluster overview',
  description: 'How full each cluster is, what waits and why, and what needs attention.',
  sections: [
    eachCluster('', [
      ...answers,
      capacityGraph('CPUs', COUNT, 6),
      capacityGraph('Memory', BYTES, 6),
      capacityGraph('GPUs', COUNT, 6),
      reasonsGraph('Why jobs wait', 'hpc:queue_pending_jobs', 6),
    ]),
    {
      title: 'Needs attention',
      panels: [alerts, exceptionsTable(14, 'exception=~"idle|idle_gpu|overrun|stuck"'), nodesOutTable(24)],
    },
    { title: 'Queues', panels: [queuesTable()] },
  ],
});
