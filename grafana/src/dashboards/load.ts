import { dashboard, eachCluster } from '../dashboard.js';
import { AMOUNT, BYTES, COUNT, EFFICIENCY, FULLNESS, SHARE, trouble } from '../fields.js';
import { CLICKED, cell, lineLabel, link, rowLink } from '../links.js';
import { tiles } from '../panels/figures.js';
import { timeSeries } from '../panels/graphs.js';
import { type Column, table } from '../panels/table.js';
import { CLUSTER, NODE, NO_ANSWER } from '../parts/columns.js';
import { headline, orDash } from '../parts/figures.js';
import { jobsOnNodesTable } from '../parts/jobs.js';
import { NODES_OUT, NODE_STATE, fastFailuresTable, jobsHitTable, nodesOutTable } from '../parts/nodes.js';
import { reports } from '../parts/reports.js';
import { among, countOf, highest, once, orZero, ratio, series, sumOf } from '../promql.js';
import { COLOR } from '../states.js';
import { choice, filter, hiddenList, menu, rowsVariable } from '../variables.js';

const GROUP = 'host_group="$host_group"';

/** The rules keep each sum under the label `figure` of the series for its unit. */
function eachGroup(name: string, ...matchers: string[]): string {
  if (['member', 'processors'].includes(name)) return series(`hpc:host_group_${name}`, ...matchers);
  const unit = /(bytes|per_second)$/.exec(name)?.[1] ?? 'count';
  return sumOf(series(`hpc:host_group_${unit}`, `figure="${name}"`, ...matchers), 'host_group');
}
const ofGroup = (name: string, ...matchers: string[]) => eachGroup(name, GROUP, ...matchers);
const members = ofGroup('member');
const here = (query: string) => among(query, members, 'node');
const picked = ofGroup('member', 'node=~"$node"');

const down = series('hpc_node_state', 'state=~"down|unknown"');
const loadShare = (minutes: number) =>
  ratio(
    minutes > 1 ? sumOf(here(series(`hpc:host_load${minutes}`))) : sumOf(ofGroup('load1')),
    sumOf(ofGroup('load_processors')),
  );
const meanOf = (name: string) =>
  sumOf(`avg_over_time(${series('hpc:host_group_count', `figure="${name}"`, GROUP)}[$__range])`);
const loadStat = (minutes: number) =>
  headline(
    `Load, ${minutes} min`,
    `Load over the CPUs of the hosts that report it.${minutes > 1 ? ' A dash: it needs the node role or gmond.' : ''}`,
    loadShare(minutes),
    minutes > 1 ? orDash(SHARE) : SHARE,
  );

const answers = [
  headline(
    'Hosts up',
    'Those that report their load.',
    orZero(countOf(here(series('hpc:node_load1'))), countOf(members)),
  ),
  headline(
    'Hosts down',
    'Down or unknown to the scheduler. Powered-off hosts are neither up nor down.',
    orZero(countOf(here(once(down, 'node'))), countOf(here(series('hpc_node_state')))),
    trouble(),
  ),
  headline('CPUs', 'Of the hosts that are up.', ofGroup('load_processors')),
  loadStat(1),
  loadStat(5),
  loadStat(15),
  headline(
    'Average use',
    'Mean load over mean CPUs in the time range, as Ganglia defines it.',
    ratio(meanOf('load1'), meanOf('load_processors')),
    SHARE,
  ),
  headline(
    'Fullest disk',
    'Of any host here. A dash: it needs the node role or gmond.',
    once(here(series('hpc:host_filesystem_fullest_ratio'))),
    orDash(FULLNESS),
  ),
];

const loadOfEach = ratio(series('hpc:node_load1'), series('hpc:node_processors'));
const heatMap = tiles({
  title: 'Hosts by load',
  description:
    'Load for each CPU. From pale to dark blue: under 25%, 50%, 75% and 100%; orange is overloaded and red is down. ' +
    'Past Table rows, only the hosts that are down and the most loaded are drawn: choose a host group.',
  query: `topk by (cluster) ($rows, ${here(`1000 * ${once(down, 'node')} or clamp_max(${loadOfEach}, 999)`)})`,
  label: 'node',
  alarms: [
    [0, '#dbe9fb'],
    [0.25, '#a3c6f5'],
    [0.5, '#5794f2'],
    [0.75, '#1f60c4'],
    [1.05, COLOR.warning],
    [1000, COLOR.bad],
  ],
  unit: 'percentunit',
  looks: { 1000: { text: 'Down', color: COLOR.bad } },
  links: [link('This node', 'node', { node: cell('node') })],
  absent: NO_ANSWER,
  width: 14,
});

const HOST_METRICS = {
  node_load1: 'Load',
  node_cpu_used_ratio: 'CPU share',
  node_memory_used_bytes: 'Memory bytes',
  node_swap_used_bytes: 'Swap bytes',
  host_network_received_bytes_per_second: 'Network in',
  host_network_sent_bytes_per_second: 'Network out',
  host_disk_written_bytes_per_second: 'Disk writes',
};
const leaders = `topk by (cluster) (10, ${among(series('hpc:$metric'), picked, 'node')})`;
const compared = timeSeries({
  title: 'Compare hosts: ${metric:text}',
  description: 'The ten where the metric is highest at the end of the time range, among those chosen under Hosts.',
  queries: {
    '{{node}}': among(series('hpc:$metric', 'node=~"$leader"'), leaders.replaceAll('"}', '"} @ end()'), 'node'),
  },
  unit: 'short',
  links: [link('This node', 'node', { node: lineLabel('node') })],
  absent: 'No host reports this. Most metrics need the node role or gmond',
  width: 10,
  height: 8,
});

const ofNode = (title: string, metric: string, format = COUNT, pixels = 84): Column => ({
  title,
  query: series(metric),
  ...format,
  pixels,
});
const suspendedSlots = `${series('hpc_node_slots_system_suspended')} + ${series('hpc_node_slots_user_suspended')}`;
const hosts = table({
  title: 'Hosts',
  description:
    'The most loaded, up to Table rows. Run queue is the 1-minute load. Model, factor, paging, and running, ' +
    'suspended and reserved slots come from LSF alone.',
  absent: NO_ANSWER,
  width: 24,
  height: 12,
  rows: highest(among(`${loadOfEach} or ${once(picked, 'node')} - 2`, picked, 'node')),
  keys: ['node'],
  sortBy: { title: 'CPU', descending: true },
  columns: [
    CLUSTER,
    NODE,
    { ...NODE_STATE, query: series('hpc_node_state'), pixels: 90 },
    { title: 'Reason', label: 'reason', query: series('hpc_node_reason_info') },
    { title: 'Model', label: 'model', query: series('hpc_node_info'), pixels: 80 },
    ofNode('Factor', 'hpc_node_cpu_factor', AMOUNT, 70),
    ofNode('CPU', 'hpc:node_cpu_used_ratio', SHARE, 74),
    ofNode('Run queue', 'hpc:node_load1', AMOUNT, 95),
    ofNode('Memory', 'hpc:node_memory_used_bytes', BYTES),
    ofNode('Swap', 'hpc:node_swap_used_bytes', BYTES),
    ofNode('Paging', 'hpc_node_paging_pages_per_second', AMOUNT, 72),
    ofNode('Slots', 'hpc_node_cpus', COUNT, 62),
    ofNode('Used', 'hpc_node_cpus_allocated', COUNT, 62),
    ofNode('Running', 'hpc_node_slots_running', COUNT, 80),
    { title: 'Suspended', query: suspendedSlots, ...COUNT, pixels: 98 },
    ofNode('Reserved', 'hpc_node_slots_reserved', COUNT, 88),
    ofNode('Jobs', 'hpc_node_jobs', COUNT, 60),
  ],
});

const inEachGroup = (metric: string) =>
  `${eachGroup('member')} * on (cluster, node) group_left () ${once(series(metric), 'node')}`;
const groups = table({
  title: 'Host groups',
  description: "Queues, features, the scheduler's groups and your patterns. Efficiency is busy CPUs over used slots.",
  absent: NO_ANSWER,
  width: 24,
  height: 10,
  rows: countOf(eachGroup('member'), 'host_group'),
  keys: ['host_group'],
  complete: true,
  sortBy: { title: 'Hosts', descending: true },
  columns: [
    CLUSTER,
    {
      title: 'Host group',
      label: 'host_group',
      pixels: 230,
      links: [rowLink('This group', 'load', { host_group: CLICKED })],
    },
    { title: 'Hosts', query: countOf(eachGroup('member'), 'host_group'), ...COUNT },
    { title: 'CPU', query: ratio(eachGroup('processors_used'), eachGroup('cpu_processors')), ...SHARE },
    { title: 'Mean run queue', query: `avg by (cluster, host_group) (${inEachGroup('hpc:node_load1')})`, ...AMOUNT },
    { title: 'Efficiency', query: ratio(eachGroup('processors_used'), eachGroup('cpus_allocated')), ...EFFICIENCY },
    { title: 'Memory', query: eachGroup('memory_used_bytes'), ...BYTES },
    { title: 'Total', query: eachGroup('memory_bytes'), ...BYTES },
    { title: 'Swap', query: eachGroup('swap_used_bytes'), ...BYTES },
    { title: 'Slots', query: sumOf(inEachGroup('hpc_node_cpus'), 'host_group'), ...COUNT },
    { title: 'Used', query: eachGroup('cpus_allocated'), ...COUNT },
  ],
});

export const load = dashboard({
  name: 'load',
  title: 'Cluster load',
  description: "What the hosts are doing: Ganglia's reports, the heat map, hosts and host groups.",
  variables: [
    choice('host_group', 'Host group', series('hpc:host_group_member'), 'all'),
    filter('node', 'Hosts', members),
    menu('metric', 'Compare', HOST_METRICS, 'node_load1'),
    rowsVariable(),
    hiddenList('leader', `label_replace(${leaders}, "leader", "$1", "node", "(.+)")`),
  ],
  sections: [
    eachCluster('$host_group', [
      ...answers,
      ...reports({
        figure: ofGroup,
        processors: ofGroup('load_processors'),
        cpuShare: (mode) => ratio(sumOf(ofGroup('processors', `mode="${mode}"`)), sumOf(ofGroup('processors'))),
        cpuUsed: ratio(ofGroup('processors_used'), ofGroup('cpu_processors')),
        gpuUsed: ratio(ofGroup('gpus_used'), ofGroup('gpus')),
      }),
      heatMap,
      compared,
    ]),
    { title: 'Hosts and their jobs', panels: [hosts, groups, jobsOnNodesTable(picked, 9)] },
    { title: 'Node problems', panels: [nodesOutTable(24, here(NODES_OUT)), jobsHitTable(here), fastFailuresTable()] },
  ],
});
