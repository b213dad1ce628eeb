import { DashboardLinkBuilder, DashboardLinkType } from '@grafana/grafana-foundation-sdk/dashboard';
import type { Link } from './fields.js';

export const TAG = 'batchsight';

export const OWNERS = {
  group: 'Group',
  user: 'User',
  account: 'Account',
  project: 'Project',
  queue: 'Queue',
  qos: 'QOS',
  department: 'Department',
  application: 'Application',
  license_project: 'Licence project',
  job_group: 'Job group',
} as const;
export type Owner = keyof typeof OWNERS;
export const ALL_OWNERS = Object.keys(OWNERS) as Owner[];
export const JOB_OWNERS: Owner[] = ['queue', 'user', 'group', 'account', 'project'];

/** Every dashboard, with the filters besides `cluster` that a link to it carries over. */
const FILTERS = {
  overview: [],
  queues: ['queue'],
  jobs: JOB_OWNERS,
  job: [],
  'my-usage': [],
  usage: [...ALL_OWNERS, 'by', 'depth'],
  fairshare: [],
  load: ['host_group'],
  node: [],
  gpus: [],
  autoscaler: ['node_class'],
  health: [],
} satisfies Record<string, string[]>;
export type DashboardName = keyof typeof FILTERS;

export const uid = (name: DashboardName) => `${TAG}-${name}`;

/** The value in the clicked row's column with this title. */
export const cell = (title: string) => `\${__data.fields["${title}"]:percentencode}`;
/** The clicked cell's own value. */
export const CLICKED = '${__value.raw:percentencode}';
/** A label of the clicked line. */
export const lineLabel = (label: string) => `\${__field.labels.${label}:percentencode}`;

/** To a dashboard, with `variables` set and the time range kept. `keepFilters` adds the rest. */
export function link(title: string, to: DashboardName, variables: Record<string, string> = {}): Link {
  const settings = Object.entries(variables).map(([name, value]) => `var-${name}=${value}`);
  return { title, url: `/d/${uid(to)}?${['${__url_time_range}', ...settings].join('&')}` };
}

/** `link` from a table's row, to that row's cluster. */
export const rowLink = (title: string, to: DashboardName, variables: Record<string, string> = {}) =>
  link(title, to, { cluster: cell('Cluster'), ...variables });

/** `url`, with each of the `present` variables that its target takes and that it does not set itself. */
export function keepFilters(url: string, present: string[]): string {
  const target = url.slice(`/d/${TAG}-`.length, url.indexOf('?')) as DashboardName;
  // A link that sets the filter named by a variable could repeat any of the others.
  const filters = url.includes('var-${') ? [] : FILTERS[target];
  const kept = ['datasource', 'cluster', ...filters].filter(
    (name) => present.includes(name) && !url.includes(`var-${name}=`),
  );
  return [url, ...kept.map((name) => `\${${name}:queryparam}`)].join('&');
}

/** The menu of all our dashboards, which keeps the time range and the filters. */
export const dashboardMenu = () =>
  new DashboardLinkBuilder('Dashboards')
    .type(DashboardLinkType.Dashboards)
    .tags([TAG])
    .asDropdown(true)
    .includeVars(true)
    .keepTime(true);
