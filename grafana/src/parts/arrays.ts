import { BYTES, COUNT, DURATION, EFFICIENCY, trouble } from '../fields.js';
import { pageLink } from '../links.js';
import { table } from '../panels/table.js';
import { copied, once, orZero, ratio, series, total } from '../promql.js';
import { CLUSTER, NONE_OR_UNKNOWN, QUEUE, USER } from './columns.js';
import { SERIES_LIMIT_NOTE } from './jobs.js';

const listed = once(series('hpc_array_info'), 'array_id');
const unfinished = (...matchers: string[]) => orZero(total(series('hpc_array_tasks', ...matchers), 'array_id'), listed);
const finished = (outcomes: string) => total(series('hpc_array_finished_tasks', outcomes), 'array_id');

const meanOfTasks = (metric: string) =>
  `avg by (cluster, array_id) (${copied(once(series(metric, 'job_id=~".+_[0-9]+"'), 'job_id'), 'array_id', 'job_id', '(.+)_.+')})`;

export function arraysTable(height: number, ...matchers: string[]) {
  const ended = finished('outcome!="requeued"');
  return table({
    title: 'Arrays',
    description:
      'Failed is every end but success. Done, failed, CPU efficiency and CPU time are of ended tasks, and need ' +
      `accounting; memory and swap are means of the running ones. ${SERIES_LIMIT_NOTE}`,
    absent: NONE_OR_UNKNOWN,
    width: 24,
    height,
    rows: `topk by (cluster, array_id) (1, ${once(series('hpc_array_info', ...matchers), 'array_id', 'name', 'user', 'queue')})`,
    keys: ['array_id'],
    sortBy: { title: 'Tasks', descending: true },
    columns: [
      CLUSTER,
      { title: 'Array', label: 'array_id', links: [pageLink('jobs')] },
      { title: 'Name', label: 'name' },
      USER,
      QUEUE,
      { title: 'Tasks', query: `${unfinished()} + ${orZero(ended, listed)}`, ...COUNT },
      { title: 'Pending', query: unfinished('state="pending"'), ...COUNT },
      { title: 'Running', query: unfinished('state!="pending"'), ...COUNT },
      { title: 'Done', query: finished('outcome="completed"'), ...COUNT },
      { title: 'Failed', query: finished('outcome!~"completed|requeued"'), ...trouble() },
      {
        title: 'CPU eff.',
        query: ratio(series('hpc_array_cpu_used_seconds'), series('hpc_array_cpu_allocated_seconds')),
        ...EFFICIENCY,
      },
      { title: 'CPU time', query: series('hpc_array_cpu_used_seconds'), ...DURATION },
      { title: 'Memory', query: meanOfTasks('hpc_job_memory_used_bytes'), ...BYTES },
      { title: 'Swap', query: meanOfTasks('hpc_job_swap_used_bytes'), ...BYTES },
    ],
  });
}
