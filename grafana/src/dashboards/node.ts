import { dashboard, eachCluster } from '../dashboard.js';
import { AMOUNT, BYTES, BYTE_RATE, COUNT, DURATION, FULLNESS, SHARE, WATTS } from '../fields.js';
import { lineLabel, link } from '../links.js';
import { stat } from '../panels/figures.js';
import { timeSeries, timeline } from '../panels/graphs.js';
import { table } from '../panels/table.js';
import { CLUSTER, NO_ANSWER, UNKNOWN } from '../parts/columns.js';
import { headline, orDash } from '../parts/figures.js';
import { NO_GPU_DATA, gpusTable } from '../parts/gpus.js';
import { jobsOnNodesTable } from '../parts/jobs.js';
import { reports } from '../parts/reports.js';
import { once, overRange, pace, ratio, riseInStep, series, sumOf, topLines } from '../promql.js';
import { NODE_STATES, POWER_STATES } from '../states.js';
import { choice, rowsVariable } from '../variables.js';

const THIS = 'node="$node"';
const own = (metric: string, ...matchers: string[]) => series(metric, THIS, ...matchers);
const SILENT = 'A dash: the node is off or silent.';

// The rules fall back on the scheduler's figure for these.
const FROM_EITHER = ['load1', 'memory_bytes', 'memory_used_bytes', 'swap_used_bytes'];
function figure(name: string): string {
  if (name === 'cpus_allocated') return once(own('hpc_node_cpus_allocated'));
  if (name === 'memory_droppable_bytes') {
    const cached = figure('memory_cached_bytes');
    return `${cached} - ${figure('memory_shared_bytes')} or ${cached}`;
  }
  return once(own(`hpc:${FROM_EITHER.includes(name) ? 'node' : 'host'}_${name}`));
}
const MODES: Record<string, string> = { user: 'user|nice|guest|guest_nice', system: 'system|irq|softirq' };

const word = (title: string, label: string, looks: typeof NODE_STATES | typeof POWER_STATES) =>
  stat({
    title,
    description: 'As the scheduler sees it.',
    query: `topk by (cluster) (1, ${once(own('hpc_node_state'), label)})`,
    label,
    looks,
    absent: UNKNOWN,
    width: 3,
  });

const answers = [
  word('State', 'state', NODE_STATES),
  word('Power', 'power', POWER_STATES),
  headline('Jobs', 'Unfinished jobs on it, listed or not.', once(own('hpc_node_jobs'))),
  headline(
    'CPUs allocated',
    'The share that jobs hold.',
    ratio(figure('cpus_allocated'), once(own('hpc_node_cpus'))),
    SHARE,
  ),
  headline('CPUs used', `The share that is busy. ${SILENT}`, own('hpc:node_cpu_used_ratio'), orDash(SHARE)),
  headline('Load', `The 1-minute load average. ${SILENT}`, figure('load1'), orDash(AMOUNT)),
  headline(
    'Memory used',
    `Without page cache. ${SILENT}`,
    ratio(figure('memory_used_bytes'), figure('memory_bytes')),
    orDash(FULLNESS),
  ),
  headline(
    'Uptime',
    'Since it booted. A dash: that is not reported.',
    `time() - (${once(own('hpc:host_boot_timestamp_seconds'))} or ${once(own('hpc_node_boot_timestamp_seconds'))})`,
    orDash(DURATION),
  ),
];

const facts = table({
  title: 'Hardware and state',
  description: 'The kernel needs the node role or gmond; only LSF names the model.',
  absent: NO_ANSWER,
  width: 24,
  height: 4,
  rows: once(own('hpc:node_processors')),
  keys: [],
  complete: true,
  sortBy: { title: 'Cluster' },
  columns: [
    CLUSTER,
    { title: "The scheduler's state", label: 'native_state', query: own('hpc_node_info') },
    { title: 'Reason', label: 'reason', query: own('hpc_node_reason_info') },
    { title: 'Type', label: 'architecture', query: own('hpc_node_info'), pixels: 110 },
    { title: 'Model', label: 'model', query: own('hpc_node_info'), pixels: 130 },
    { title: 'Kernel', label: 'release', query: own('hpc_host_info') },
    { title: 'CPUs', query: own('hpc:node_processors'), ...COUNT, pixels: 80 },
    { title: 'Memory', query: figure('memory_bytes'), ...BYTES, pixels: 100 },
    { title: 'GPUs', query: sumOf(once(own('hpc_node_gpus'), 'model')), ...COUNT, pixels: 80 },
  ],
});

function byJob(title: string, metric: string, format: typeof BYTES) {
  return timeSeries({
    title,
    description: 'The 12 jobs that used most of it in the time range.',
    queries: { '{{job_id}}': topLines(12, own(metric), overRange('sum_over_time', own(metric)), 'job_id') },
    stacked: true,
    ...format,
    links: [link('This job', 'job', { job_id: lineLabel('job_id') })],
    absent: 'No job ran here, or this needs the node role',
    width: 8,
    height: 8,
  });
}

const storage = (name: string, ...by: string[]) => sumOf(pace(own(`hpc_host_storage_${name}_total`)), ...by);
const ofCounters = { interval: '5m', width: 8, absent: 'No NFS or Lustre is mounted, or this needs the node role' };

const details = [
  byJob('CPUs busy by job', 'hpc:job_node_cpus_used', AMOUNT),
  byJob('Memory by job', 'hpc:job_node_memory_used_bytes', BYTES),
  timeSeries({
    title: 'GPUs',
    description: 'Utilisation of each whole card.',
    queries: { 'GPU {{gpu}}': own('hpc:gpu_utilization_ratio') },
    ...SHARE,
    max: 1,
    absent: NO_GPU_DATA,
    width: 8,
    height: 8,
  }),
  timeSeries({
    ...ofCounters,
    title: 'Shared storage',
    description: "The whole node's NFS and Lustre traffic. Compare it with the jobs in the graphs above.",
    queries: { 'Read {{storage}}': storage('read_bytes', 'storage'), 'Written {{storage}}': storage('written_bytes', 'storage') },
    ...BYTE_RATE,
  }),
  timeSeries({
    ...ofCounters,
    title: 'Shared storage operations',
    description: 'Many metadata operations mean many small files, which slow a file system for everyone.',
    queries: { '{{operation}} {{storage}}': storage('operations', 'storage', 'operation') },
    unit: 'ops',
  }),
  timeSeries({
    ...ofCounters,
    title: 'Node power',
    description: 'By each meter. They overlap: RAPL covers only the CPUs and memory.',
    queries: {
      '{{meter}}': ratio(
        once(riseInStep(own('hpc_host_energy_joules_total')), 'meter'),
        once(riseInStep(own('hpc_host_metered_seconds_total')), 'meter'),
      ),
    },
    ...WATTS,
    absent: 'It has no meter, or this needs the node role',
  }),
  timeline({
    title: 'State',
    description: 'As the scheduler saw it.',
    queries: {
      '{{state}}': once(own('hpc_node_state', 'power="on"'), 'state'),
      '{{power}}': once(own('hpc_node_state', 'power!="on"'), 'power'),
    },
    legends: { ...NODE_STATES, ...POWER_STATES },
    absent: NO_ANSWER,
    width: 16,
    height: 5,
  }),
  timeSeries({
    title: 'From gmetric',
    description: "Your own Ganglia metrics, each in its sender's unit.",
    queries: { '{{metric}} {{unit}}': once(own('hpc_host_ganglia_value'), 'metric', 'unit') },
    unit: 'short',
    absent: 'None, or --ganglia.address is not set',
    width: 8,
    height: 5,
  }),
];

export const node = dashboard({
  name: 'node',
  title: 'One node',
  description: "One node's state, load, jobs and GPUs.",
  subject: { variable: choice('node', 'Node', 'hpc:node_processors'), foundIn: `hpc:node_processors{${THIS}}` },
  variables: [rowsVariable()],
  sections: [
    eachCluster('$node', [
      ...answers,
      facts,
      ...reports({
        figure,
        processors: own('hpc:node_processors'),
        cpuShare: (mode) => sumOf(own('hpc:host_cpu_ratio', `mode=~"${MODES[mode] ?? mode}"`)),
        cpuUsed: own('hpc:node_cpu_used_ratio'),
        gpuUsed: `avg by (cluster) (${own('hpc:gpu_utilization_ratio')})`,
      }),
      ...details,
    ]),
    { title: 'Now', panels: [jobsOnNodesTable(own('hpc:node_processors'), 7), gpusTable(7, false, THIS)] },
  ],
});
