import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../tests/e2e/support/paths.mjs';

/** The text of each file in `directory`, by name. */
export const readAll = (directory) =>
  Object.fromEntries(
    fs.readdirSync(directory).map((name) => [name, fs.readFileSync(path.join(directory, name), 'utf8')]),
  );

export const committed = readAll(path.join(root, 'grafana/dashboards'));
export const dashboards = Object.values(committed).map((text) => JSON.parse(text));
export const nameOf = ({ uid }) => uid.replace('batchsight-', '');
export const dashboardNamed = (name) => dashboards.find((dashboard) => nameOf(dashboard) === name);

export const panelsOf = (dashboard) => dashboard.panels.filter(({ type }) => type !== 'row');

/** The text of every query of a dashboard's variables, annotations and panels. */
export const expressionsOf = (dashboard) => [
  ...dashboard.templating.list.filter(({ type }) => type === 'query').map(({ query }) => query),
  ...(dashboard.annotations.list ?? []).map(({ expr }) => expr),
  ...panelsOf(dashboard).flatMap(({ targets }) => targets.map(({ expr }) => expr)),
];
