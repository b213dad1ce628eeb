import { BYTES, CELSIUS, DURATION, SHARE, WATTS, trouble } from '../fields.js';
import { table } from '../panels/table.js';
import { highest, once, series, sumOf } from '../promql.js';
import { COLOR } from '../states.js';
import { CLUSTER, JOB, NODE } from './columns.js';

export const NO_GPU_DATA = 'No GPUs, or this needs the node role or dcgm-exporter';

/** `limited` keeps it to `$rows`. */
export function gpusTable(height: number, limited: boolean, ...matchers: string[]) {
  const ofCard = (metric: string) => series(metric, ...matchers);
  const faults = `${ofCard('hpc_gpu_fault')} == 1`;
  // Faulty cards first, then the hottest.
  const cards = [
    `1000 * ${once(faults, 'node', 'gpu')}`,
    ofCard('hpc:gpu_temperature_celsius'),
    `0 * ${ofCard('hpc:gpu_memory_bytes')}`,
  ].join(' or ');
  return table({
    title: 'Each GPU',
    description: `${limited ? 'Faulty cards and the hottest, up to Table rows. ' : ''}A card with MIG slices shows no utilisation and no job.`,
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
      { title: 'Busy', query: ofCard('hpc:gpu_utilization_ratio'), ...SHARE },
      { title: 'Idle for', query: `${ofCard('hpc_job_gpu_idle_seconds')} > 300`, ...DURATION, pixels: 135 },
      { title: 'Memory', query: ofCard('hpc:gpu_memory_used_bytes'), ...BYTES },
      { title: 'Total', query: ofCard('hpc:gpu_memory_bytes'), ...BYTES },
      { title: 'Power', query: ofCard('hpc:gpu_power_watts'), ...WATTS },
      { title: 'Temp.', query: ofCard('hpc:gpu_temperature_celsius'), ...CELSIUS, alarms: [[85, COLOR.warning]] },
      { title: 'ECC errors', query: ofCard('hpc_gpu_ecc_uncorrected_errors_total'), ...trouble() },
      { title: 'Throttled by', label: 'reason', query: `${ofCard('hpc_gpu_throttled')} == 1` },
      {
        title: 'Faults',
        query: sumOf(once(ofCard('hpc_gpu_fault'), 'node', 'gpu', 'fault'), 'node', 'gpu'),
        ...trouble(),
      },
      { title: 'Fault', label: 'fault', query: faults, pixels: 150 },
    ],
  });
}
