import {
  type AnnotationQuery,
  type Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  type Panel,
  RowBuilder,
  type VariableModel,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { type DashboardName, TAG, dashboardMenu, keepFilters, uid } from './links.js';
import { DATASOURCE, clusterVariable, datasourceVariable, prefixVariable } from './variables.js';

export interface Section {
  title: string;
  /** A variable; the section is drawn once for each of its chosen values. */
  repeat?: string;
  /** They fill lines of 24 from left to right. */
  panels: Panel[];
}

/** Clusters are never summed: an outage of one would pass for a fall in the total. */
export const eachCluster = (subject: string, panels: Panel[]): Section => ({
  title: subject ? `$cluster: ${subject}` : '$cluster',
  repeat: 'cluster',
  panels,
});

/** Marks on every graph. Each series of `query` is an event, and its value the time in milliseconds. */
interface Events {
  name: string;
  color: string;
  query: string;
  /** May hold `{{label}}`. */
  text: string;
}

interface Spec {
  name: DashboardName;
  title: string;
  description: string;
  /** For a dashboard of one job, node or user: its variable, and series that tell which clusters have it. */
  subject?: { variable: VariableModel; foundIn: string };
  /** Those after `datasource` and `cluster`. */
  variables?: VariableModel[];
  events?: Events[];
  from?: string;
  refresh?: string;
  sections: Section[];
}

function annotation({ name, color, query, text }: Events): AnnotationQuery {
  // The SDK lacks the fields that belong to the Prometheus data source.
  const ofPrometheus = { expr: query, step: '2m', titleFormat: name, textFormat: text, useValueForTime: true };
  return { name, datasource: DATASOURCE, enable: true, hide: false, iconColor: color, ...ofPrometheus };
}

function withFiltersKept(panel: Panel, variables: VariableModel[]): Panel {
  const names = variables.map(({ name }) => name);
  const revive = (key: string, value: unknown) => (key === 'url' ? keepFilters(value as string, names) : value);
  return JSON.parse(JSON.stringify(panel), revive) as Panel;
}

export function dashboard(spec: Spec): Dashboard {
  const { subject, from = 'now-24h', refresh = '1m', events = [] } = spec;
  const variables = [
    datasourceVariable(),
    ...(subject ? [subject.variable] : []),
    clusterVariable(subject?.foundIn),
    ...(spec.variables ?? []),
    ...(JSON.stringify(spec.sections).includes('${prefix}') ? [prefixVariable()] : []),
  ];
  const filters = variables.filter((variable) => variable !== subject?.variable).map(({ name }) => name);
  const builder = new DashboardBuilder(spec.title)
    .uid(uid(spec.name))
    .description(spec.description)
    .tags([TAG])
    .time({ from, to: 'now' })
    .refresh(refresh)
    .tooltip(DashboardCursorSync.Crosshair)
    .links(dashboardMenu(spec.name, filters).map((each) => ({ build: () => each })))
    .variables(variables.map((variable) => ({ build: () => variable })))
    .annotations(events.map((each) => ({ build: () => annotation(each) })));
  let id = 0;
  for (const section of spec.sections) {
    const row = new RowBuilder(section.title).id(++id);
    builder.withRow(section.repeat ? row.repeat(section.repeat) : row);
    for (const panel of section.panels) {
      builder.withPanel({ build: () => ({ ...withFiltersKept(panel, variables), id: ++id }) });
    }
  }
  return builder.build();
}
