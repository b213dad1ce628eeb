// Tables of nodes.
import { COUNT, DURATION, MOMENT } from '../fields.js';
import { type Column, table } from '../panels/table.js';
import { HOUR, latest, once, series } from '../promql.js';
import { COLOR, NODE_STATES } from '../states.js';
import { CLUSTER, JOB, NODE, NONE_OR_UNKNOWN, QUEUE, USER } from './columns.js';
import { SERIES_LIMIT_NOTE } from './jobs.js';

export const NODES_OUT = series('hpc_node_state', 'state!="up"');
export const NODE_STATE: Column = { title: 'State', label: 'state', looks: NODE_STATES, pixels: 100 };

const outFor = `(time() - (${once(series('hpc_node_reason_timestamp_seconds'), 'node')} or ${series('hpc:node_last_up_timestamp_seconds')}))`;

export const nodesOutTable = (width: number, nodes = NODES_OUT) =>
  table({
    title: 'Nodes out of service',
    description:
      'Nodes that take no new jobs, why, and for how long. A node that is only powered off is not out. ' +
      'Lost CPU-hours are that time by the CPUs that no job holds now. Where the scheduler gives no time, ' +
      'it is since Prometheus last saw the node up.',
    absent: NONE_OR_UNKNOWN,
    width,
    rows: once(nodes, 'node', 'state'),
    keys: ['node'],
    sortBy: { title: 'Lost CPU-h', descending: true },
    columns: [
      CLUSTER,
      NODE,
      NODE_STATE,
      { title: 'Reason', label: 'reason', query: series('hpc_node_reason_info') },
      { title: 'Duration', query: outFor, ...DURATION, pixels: 100 },
      {
        title: 'Lost CPU-h',
        query: `${outFor} / ${HOUR} * ${once(`${series('hpc_node_cpus')} - ${series('hpc_node_cpus_allocated')}`, 'node')}`,
        ...COUNT,
        pixels: 120,
      },
    ],
  });

/** `narrow` picks the series of the nodes in question. */
export function jobsHitTable(narrow: (query: string) => string) {
  const hits = latest(series('hpc:job_node_failure_timestamp_seconds'));
  return table({
    title: 'Jobs hit by node failures',
    description: `Jobs that held a node in the five minutes before it was seen down, in the time range. ${SERIES_LIMIT_NOTE}`,
    absent: 'No node went down under a job in this period',
    width: 12,
    rows: once(narrow(hits), 'node', 'job_id', 'user', 'queue'),
    keys: ['node', 'job_id'],
    sortBy: { title: 'When', descending: true },
    columns: [CLUSTER, NODE, JOB, USER, QUEUE, { title: 'When', query: `1000 * ${hits}`, ...MOMENT }],
  });
}

export const fastFailuresTable = () =>
  table({
    title: 'Early failures by node',
    description:
      'Jobs that lately ended abnormally soon after their start. Failures of several users on one node point to ' +
      'the node; those of one user, to the job.',
    absent: 'None lately, or accounting is not being read',
    width: 12,
    rows: once(series('hpc_node_recent_underrun_jobs'), 'node'),
    keys: ['node'],
    sortBy: { title: 'Users', descending: true },
    columns: [
      CLUSTER,
      NODE,
      { ...NODE_STATE, query: series('hpc_node_state') },
      { title: 'Jobs ended', query: series('hpc_node_recent_finished_jobs'), ...COUNT },
      { title: 'Early failures', query: series('hpc_node_recent_underrun_jobs'), ...COUNT },
      { title: 'Users', query: series('hpc_node_recent_underrun_users'), ...COUNT, alarms: [[2, COLOR.bad]] },
    ],
  });
