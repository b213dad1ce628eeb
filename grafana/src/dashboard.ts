import {
  type Dashboard,
  DashboardBuilder,
  DashboardCursorSync,
  type Panel,
  type QueryVariableBuilder,
  RowBuilder,
} from '@grafana/grafana-foundation-sdk/dashboard';
import { type DashboardName, TAG, dashboardMenu, uid } from './links.js';
import { clusterVariable, datasourceVariable } from './variables.js';

export interface Section {
  title: string;
  /** A variable; the section is drawn once for each of its chosen values. */
  repeat?: string;
  /** They fill lines of 24 from left to right. */
  panels: Panel[];
}

interface Spec {
  name: DashboardName;
  title: string;
  description: string;
  /** Those after `datasource` and `cluster`. */
  variables?: QueryVariableBuilder[];
  sections: Section[];
}

export function dashboard({ name, title, description, variables = [], sections }: Spec): Dashboard {
  const builder = new DashboardBuilder(title)
    .uid(uid(name))
    .description(description)
    .tags([TAG])
    .time({ from: 'now-24h', to: 'now' })
    .refresh('1m')
    .tooltip(DashboardCursorSync.Crosshair)
    .link(dashboardMenu())
    .variables([datasourceVariable(), clusterVariable(), ...variables]);
  let id = 0;
  for (const section of sections) {
    const row = new RowBuilder(section.title).id(++id);
    builder.withRow(section.repeat ? row.repeat(section.repeat) : row);
    for (const panel of section.panels) builder.withPanel({ build: () => ({ ...panel, id: ++id }) });
  }
  return builder.build();
}
