import { DashboardLinkBuilder, DashboardLinkType } from '@grafana/grafana-foundation-sdk/dashboard';
import type { Link } from './fields.js';

export const TAG = 'batchsight';

/** Every dashboard, so that a link to a missing one does not compile. */
export type DashboardName = 'overview';

export const uid = (name: DashboardName) => `${TAG}-${name}`;

/**
 * From a table's row to a dashboard, keeping the time range and the data source. `columns` gives,
 * for each variable to set, the title of the column that holds its value.
 */
export function rowLink(title: string, to: DashboardName, columns: Record<string, string>): Link {
  const variables = Object.entries(columns).map(
    ([variable, column]) => `var-${variable}=\${__data.fields["${column}"]:percentencode}`,
  );
  return { title, url: `/d/${uid(to)}?${['${__url_time_range}', '${datasource:queryparam}', ...variables].join('&')}` };
}

/** The menu of all our dashboards, which keeps the time range and the filters. */
export const dashboardMenu = () =>
  new DashboardLinkBuilder('Dashboards')
    .type(DashboardLinkType.Dashboards)
    .tags([TAG])
    .asDropdown(true)
    .includeVars(true)
    .keepTime(true);
