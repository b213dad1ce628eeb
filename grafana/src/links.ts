import { type DashboardLink, DashboardLinkType } from '@grafana/grafana-foundation-sdk/dashboard';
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

/** Every dashboard: its name in the menu, and the filters besides `cluster` that a link to it carries over. */
const DASHBOARDS = {
  overview: { title: 'Overview', filters: [] },
  queues: { title: 'Queues', filters: ['queue'] },
  jobs: { title: 'Jobs', filters: JOB_OWNERS },
  job: { title: 'One job', filters: [] },
  'my-usage': { title: 'My usage', filters: [] },
  usage: { title: 'Usage', filters: [...ALL_OWNERS, 'by', 'depth'] },
  fairshare: { title: 'Fair share', filters: [] },
  load: { title: 'Load', filters: ['host_group'] },
  node: { title: 'One node', filters: [] },
  gpus: { title: 'GPUs', filters: [] },
  energy: { title: 'Energy', filters: ['by', 'depth'] },
  autoscaler: { title: 'Autoscaler', filters: ['node_class'] },
  health: { title: 'Health', filters: [] },
} satisfies Record<string, { title: string; filters: string[] }>;
export type DashboardName = keyof typeof DASHBOARDS;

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

/** The owners that have a built-in page. */
export const OWNER_PAGES: Partial<Record<Owner, string>> = {
  user: 'users',
  group: 'groups',
  account: 'accounts',
  project: 'projects',
};

/** From a table's cell to batchsight's own page in `folder`. The table adds the hidden column with its address. */
export const pageLink = (folder: string): Link => ({
  title: 'Built-in page',
  url: `\${__data.fields["Pages"]:raw}/${folder}/${CLICKED}`,
});

/** `url`, with each of the `present` variables that its target takes and that it does not set itself. */
export function keepFilters(url: string, present: string[]): string {
  if (!url.startsWith('/d/')) return url;
  const target = url.slice(`/d/${TAG}-`.length, url.indexOf('?')) as DashboardName;
  const kept = ['datasource', 'cluster', ...DASHBOARDS[target].filters].filter(
    (name) => present.includes(name) && !url.includes(`var-${name}=`),
  );
  return [url, ...kept.map((name) => `\${${name}:queryparam}`)].join('&');
}

/**
 * A link to each other dashboard, which keeps the time range and those of the `present` filters that it takes.
 * Grafana's own list of dashboards would carry every variable, and so "All" into one that needs a single name.
 */
export const dashboardMenu = (from: DashboardName, present: string[]): DashboardLink[] =>
  (Object.keys(DASHBOARDS) as DashboardName[])
    .filter((name) => name !== from)
    .map((name) => ({
      title: DASHBOARDS[name].title,
      type: DashboardLinkType.Link,
      url: keepFilters(`/d/${uid(name)}?`, present).replace('?&', '?'),
      keepTime: true,
      includeVars: false,
      asDropdown: false,
      targetBlank: false,
      icon: '',
      tooltip: '',
      tags: [],
    }));
