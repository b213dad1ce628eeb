import { dashboard, eachCluster } from '../dashboard.js';
import { CELSIUS, COUNT, DURATION, SHARE, WATTS, trouble } from '../fields.js';
import { timeSeries } from '../panels/graphs.js';
import { type Column, table } from '../panels/table.js';
import { CLUSTER, JOB, NODE, QUEUE, USER } from '../parts/columns.js';
import { capacityGraph, headline, orDash, reasonsGraph } from '../parts/figures.js';
import { NO_GPU_DATA, gpusTable } from '../parts/gpus.js';
import { SERIES_LIMIT_NOTE, JOB_COLUMNS, jobRows } from '../parts/jobs.js';
import { JOBS_KNOWN, among, copied, ofExporters, once, orZero, series, sumOf, tagged, total } from '../promql.js';
import { CAPACITY, COLOR } from '../states.js';
import { rowsVariable } from '../variables.js';

const NO_GPUS = 'No GPUs, or no node data';
const NEEDS_NODES = 'A dash: it needs the node role or dcgm-exporter.';
const capacity = (...matchers: string[]) => series('hpc_capacity_gpus', ...matchers);
const measured = series('hpc:cluster_gpus_used');
const counted = (title: string, description: string, query: string) =>
  headline(title, `${description} Each MIG slice counts as one. A dash: no GPUs, or no data.`, query, orDash(COUNT));

const answers = [
  counted('Free now', 'On nodes that are up and not reserved.', total(capacity('status="idle"'))),
  counted('Allocated', 'Held by jobs.', total(capacity('status="allocated"'))),
  counted('Requested', 'Asked for by waiting jobs.', orZero(total(series('hpc_pending_gpus')), JOBS_KNOWN)),
  headline('Used', `The sum over whole cards of their multiprocessor activity or, without that, their utilisation. ${NEEDS_NODES}`, measured, orDash(COUNT)),
  headline(
    'Allocated, idle',
    "Held by a job, and unused for the whole of the idle_gpu window. A dash: no GPU's use is being read.",
    orZero(total(series('hpc_job_idle_gpus')), among(measured, `${ofExporters('batchsight_evidence_nodes')} > 0`)),
    orDash(trouble(COLOR.warning)),
  ),
  headline(
    'Faulty',
    'Cards that do not answer or need a reset. A dash: it needs the node role.',
    sumOf(once(series('hpc_gpu_fault'), 'node', 'gpu')),
    orDash(trouble()),
  ),
  headline('Power', `Of all cards. ${NEEDS_NODES}`, series('hpc:cluster_gpu_power_watts'), orDash(WATTS)),
  headline('Max temp.', `Of any card. ${NEEDS_NODES}`, once(series('hpc:gpu_temperature_celsius')), {
    ...orDash(CELSIUS),
    alarms: [[85, COLOR.warning]],
  }),
];

const power = timeSeries({
  title: 'Power',
  description: 'Of all cards.',
  queries: { Power: series('hpc:cluster_gpu_power_watts') },
  ...WATTS,
  absent: NO_GPU_DATA,
  width: 8,
  height: 8,
});

// A scheduler that names no model would leave its rows without a key.
const modelled = (selector: string) =>
  total(copied(tagged(selector, 'kind', 'unnamed'), 'kind', 'model'), 'kind', 'node');
const MODEL: Column = { title: 'Model', label: 'kind' };

const byModel = table({
  title: 'By model',
  description: 'Free GPUs are on nodes that are up and not reserved. Some schedulers name no model.',
  absent: NO_GPUS,
  width: 14,
  rows: modelled(capacity()),
  keys: ['kind'],
  complete: true,
  sortBy: { title: 'Free', descending: true },
  columns: [
    CLUSTER,
    MODEL,
    ...Object.entries(CAPACITY).map(([status, { text }]) => ({
      title: status === 'idle' ? 'Free' : text,
      query: modelled(capacity(`status="${status}"`)),
      ...COUNT,
      pixels: 110,
    })),
  ],
});

const freeOnNodes = `${modelled(series('hpc_node_gpus_idle'))} > 0`;
const whereFree = table({
  title: 'Free GPUs by node',
  description: 'A job also needs CPUs on the same node.',
  absent: 'None is free, or there is no node data',
  width: 10,
  rows: freeOnNodes,
  keys: ['node', 'kind'],
  sortBy: { title: 'Free', descending: true },
  columns: [
    CLUSTER,
    NODE,
    MODEL,
    { title: 'Free', query: freeOnNodes, ...COUNT },
    {
      title: 'Idle CPUs',
      query: `${once(series('hpc_node_cpus_idle'), 'node')} + on (cluster, node) group_right () 0 * (${freeOnNodes})`,
      ...COUNT,
    },
  ],
});

const held = `${once(series('hpc_job_gpus'), 'job_id')} > 0`;
const gpuJobs = table({
  title: 'Jobs on GPUs',
  description: `Those with most, up to Table rows. ${SERIES_LIMIT_NOTE} Busy and idle need the node role.`,
  absent: 'None, unless a source is failing',
  width: 24,
  height: 9,
  rows: jobRows(among(series('hpc_job_info', 'state="running"'), held, 'job_id'), held),
  keys: ['job_id'],
  sortBy: { title: 'Idle GPUs', descending: true },
  columns: [
    CLUSTER,
    JOB,
    JOB_COLUMNS.name,
    USER,
    QUEUE,
    JOB_COLUMNS.gpus,
    { title: 'Busy', query: `avg by (cluster, job_id) (${series('hpc:job_gpu_utilization_ratio')})`, ...SHARE },
    {
      title: 'Idle GPUs',
      query: orZero(once(series('hpc_job_idle_gpus'), 'job_id'), once(series('hpc:job_gpu_utilization_ratio'), 'job_id')),
      ...trouble(COLOR.warning),
    },
    { title: 'Longest idle', query: `${series('hpc_job_gpu_idle_seconds')} > 300`, ...DURATION },
    JOB_COLUMNS.ran,
    JOB_COLUMNS.limit,
  ],
});

export const gpus = dashboard({
  name: 'gpus',
  title: 'GPUs',
  description: 'Where GPUs are free, which are held and unused, and which are faulty.',
  variables: [rowsVariable()],
  sections: [
    eachCluster('', [
      ...answers,
      capacityGraph('GPUs', COUNT, 8),
      reasonsGraph('Pending GPUs by reason', 'hpc:queue_pending_gpus', 8),
      power,
    ]),
    { title: 'Free', panels: [byModel, whereFree] },
    { title: 'In use', panels: [gpuJobs, gpusTable(10, true)] },
  ],
});
