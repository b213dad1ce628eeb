import { BYTES, CELSIUS, DURATION, SHARE, WATTS, trouble } from '../fields.js';
import { type Column, table } from '../panels/table.js';
import { highest, once, series, sumOf } from '../promql.js';
import { COLOR } from '../states.js';
import { CLUSTER, JOB, NODE } from './columns.js';

export const NO_GPU_DATA = 'No GPUs, or this needs the node role or dcgm-exporter';

/** `limited` keeps it to `$rows`. */
export function gpusTable(height: number, limited: boolean, ...matchers: string[]) {
  const ofCard = (metric: string) => series(metric, ...matchers);
  // Of a sliced card, the mean of its slices. dcgm-exporter may number the cards in another way than the node role.
  const activity = (title: string, ours: string, theirs: string): Column => ({
    title,
    query: `avg by (cluster, node, gpu) (${ofCard(ours)} or ${ofCard(theirs)} unless on (cluster, node) ${ofCard('hpc_gpu_info')})`,
    ...SHARE,
    pixels: 84,
  });
  const faults = `${ofCard('hpc_gpu_fault')} == 1`;
  // Faulty cards first, then the hottest.
  const cards = [
    `1000 * ${once(faults, 'node', 'gpu')}`,
    ofCard('hpc:gpu_temperature_celsius'),
    `0 * ${ofCard('hpc:gpu_memory_bytes')}`,
  ].join(' or ');
  return table({
    title: 'Each GPU',
    description: `${limited ? 'Faulty cards and the hottest, up to Table rows. ' : ''}Utilisation is 100% if any kernel runs; SM active is the share of the multiprocessors that work. A card with MIG slices shows no utilisation and no job. XID is the latest error of the last hour.`,
    absent: NO_GPU_DATA,
    width: 24,
    height,
    rows: limited ? highest(cards) : cards,
    keys: ['node', 'gpu'],
    sortBy: limited ? { title: 'Faults', descending: true } : { title: 'GPU' },
    columns: [
      CLUSTER,
      NODE,
      { title: 'GPU', label: 'gpu', pixels: 60 },
      { title: 'Model', label: 'model', query: ofCard('hpc_gpu_info') },
      { ...JOB, query: series('hpc:job_node_gpu_info', 'mig=""', ...matchers) },
      { title: 'Util.', query: ofCard('hpc:gpu_utilization_ratio'), ...SHARE, pixels: 60 },
      activity('SM active', 'hpc_gpu_sm_active_ratio', 'DCGM_FI_PROF_SM_ACTIVE'),
      activity('Tensor', 'hpc_gpu_tensor_active_ratio', 'DCGM_FI_PROF_PIPE_TENSOR_ACTIVE'),
      activity('Mem. BW', 'hpc_gpu_memory_bandwidth_ratio', 'DCGM_FI_PROF_DRAM_ACTIVE'),
      { title: 'Idle for', query: `${ofCard('hpc_job_gpu_idle_seconds')} > 300`, ...DURATION, pixels: 90 },
      { title: 'Memory', query: ofCard('hpc:gpu_memory_used_bytes'), ...BYTES },
      { title: 'Total', query: ofCard('hpc:gpu_memory_bytes'), ...BYTES },
      { title: 'Power', query: ofCard('hpc:gpu_power_watts'), ...WATTS, pixels: 72 },
      { title: 'Temp.', query: ofCard('hpc:gpu_temperature_celsius'), ...CELSIUS, alarms: [[85, COLOR.warning]], pixels: 66 },
      { title: 'ECC errors', query: ofCard('hpc_gpu_ecc_uncorrected_errors_total'), ...trouble() },
      { title: 'XID', label: 'xid', query: ofCard('hpc_gpu_xid_last_timestamp_seconds'), pixels: 55 },
      { title: 'Throttled by', label: 'reason', query: `${ofCard('hpc_gpu_throttled')} == 1` },
      {
        title: 'Faults',
        query: sumOf(once(ofCard('hpc_gpu_fault'), 'node', 'gpu', 'fault'), 'node', 'gpu'),
        ...trouble(),
        pixels: 80,
      },
      { title: 'Fault', label: 'fault', query: faults, pixels: 125 },
    ],
  });
}
