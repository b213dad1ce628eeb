// Columns that lead to the dashboard of what they name.
import { CLICKED, type DashboardName, pageLink, rowLink } from '../links.js';
import type { Column } from '../panels/table.js';

const leading = (title: string, label: string, pixels: number, to: DashboardName, page?: string): Column => ({
  title,
  label,
  pixels,
  links: [rowLink(`This ${title.toLowerCase()}`, to, { [label]: CLICKED }), ...(page ? [pageLink(page)] : [])],
});

export const CLUSTER = leading('Cluster', 'cluster', 90, 'overview');
export const QUEUE = leading('Queue', 'queue', 85, 'queues');
export const USER = leading('User', 'user', 85, 'my-usage', 'users');
export const JOB = leading('Job', 'job_id', 115, 'job', 'jobs');
export const NODE = leading('Node', 'node', 110, 'node');

export const NONE_OR_UNKNOWN = 'None, unless a source is failing';
export const UNKNOWN = 'Unknown';
export const NO_ANSWER = 'The scheduler gave no data in this period';
export const NO_ACCOUNTING = 'No job ended in this period, or accounting is not being read';
export const NO_NODE_ROLE = 'Needs the node role, gmond or node_exporter';
