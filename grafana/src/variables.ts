import {
  CustomVariableBuilder,
  DatasourceVariableBuilder,
  QueryVariableBuilder,
  TextBoxVariableBuilder,
  VariableHide,
  type VariableModel,
  VariableRefresh,
  VariableSort,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { OWNERS, type Owner } from './links.js';
import { series, tagged } from './promql.js';

export const DATASOURCE = { type: 'prometheus', uid: '${datasource}' };
const ALL = { text: 'All', value: '$__all' };

export const datasourceVariable = () =>
  new DatasourceVariableBuilder('datasource')
    .label('Data source')
    .type(DATASOURCE.type)
    .current({ text: 'default', value: 'default' })
    .build();

const asking = (name: string, query: string) =>
  new QueryVariableBuilder(name)
    .datasource(DATASOURCE)
    .query(query)
    .refresh(VariableRefresh.OnTimeRangeChanged)
    .sort(VariableSort.AlphabeticalAsc);

const valuesOf = (label: string, title: string, selector: string) =>
  asking(label, `label_values(${selector}, ${label})`).label(title);

// Backfilled history has only the second.
const ANY_CLUSTER = '{__name__=~"batchsight_cluster_info|hpc_finished_wait_seconds_count"}';

/** The clusters that have `selector`. All stands for each of them, so that rows can repeat. */
export const clusterVariable = (selector = ANY_CLUSTER) =>
  valuesOf('cluster', 'Cluster', selector).multi(true).includeAll(true).current(ALL).build();

/** A filter on one label of `selector`, for `=~`. All also matches series that lack the label. */
export const filter = (label: string, title: string, selector: string) =>
  valuesOf(label, title, selector).multi(true).includeAll(true).allValue('.*').current(ALL).build();

/** Exactly one value of a label, for `=`. */
export function choice(label: string, title: string, selector: string, initial?: string): VariableModel {
  const builder = valuesOf(label, title, selector);
  return (initial ? builder.current({ text: initial, value: initial }) : builder).build();
}

export const ownerFilters = (owners: Owner[], metrics: string) =>
  owners.map((owner) => filter(owner, OWNERS[owner], series('', `__name__=~"${metrics}"`)));

/** A job group's filter takes in the groups below it. */
export const ownerMatchers = (owners: Owner[]) =>
  owners.map((owner) => (owner === 'job_group' ? 'job_group=~"($job_group)(/.*)?"' : `${owner}=~"$${owner}"`));

export const textBox = (name: string, title: string, description: string, initial = '') =>
  new TextBoxVariableBuilder(name)
    .label(title)
    .description(description)
    .defaultValue(initial)
    .current({ text: initial, value: initial })
    .build();

/** One of `options`, which are texts by value. */
export function menu(name: string, title: string, options: Record<string, string>, initial: string): VariableModel {
  const entries = Object.entries(options);
  return new CustomVariableBuilder(name)
    .label(title)
    .values(entries.map(([value, text]) => `${text} : ${value}`).join(', '))
    .options(entries.map(([value, text]) => ({ text, value, selected: value === initial })))
    .current({ text: options[initial] ?? initial, value: initial })
    .build();
}

/** How many rows a long table shows. */
export const rowsVariable = () =>
  menu('rows', 'Table rows', { 100: '100', 500: '500', 2000: '2000', 10000: '10000' }, '500');

const computed = (name: string, query: string) =>
  asking(name, `query_result(${query})`).regex(`/\\b${name}="([^"]*)"/`).hide(VariableHide.HideVariable);

// Out of the URL, a hidden variable is worked out afresh on each dashboard.
const unsynced = (builder: QueryVariableBuilder): VariableModel => ({ ...builder.build(), skipUrlSync: true });

/** Every value of the label `name` in the result of `query`, for `=~`. It narrows a graph before it reads history. */
export const hiddenList = (name: string, query: string) =>
  unsynced(computed(name, query).multi(true).includeAll(true).current(ALL));

/**
 * The start of the names that `history` in promql.ts reads: the rules' coarse copies for a range of
 * over three days that they cover, else the scraped series, which are exact and hold backfilled years.
 */
export function prefixVariable(): VariableModel {
  const has = (metric: string, when = '') => `group by (cluster) (last_over_time(${series(metric)}[1h]${when}))`;
  const copied = has('hpc:workload_jobs', ' offset $__range');
  const coarse = `group(${copied}) and on () vector($__range_s) > 259200 unless on () (${has('hpc_workload_jobs')} unless ${copied})`;
  return unsynced(
    computed('prefix', `${tagged(coarse, 'prefix', 'hpc:')} or on () ${tagged('vector(1)', 'prefix', 'hpc_')}`),
  );
}

/** A whole number that `query` works out, to stand where PromQL takes no expression. */
export const hiddenNumber = (name: string, query: string) =>
  unsynced(computed(name, `count_values("${name}", ${query})`));
