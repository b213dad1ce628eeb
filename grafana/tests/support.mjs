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

export const panelsOf = (dashboard) => dashboard.panels.filter(({ type }) => type !== 'row');

/** Every query of a dashboard's variables and panels, as `{title, expr, range}`. */
export function queriesOf(dashboard) {
  const ofVariables = dashboard.templating.list
    .filter(({ type }) => type === 'query')
    .map(({ name, query }) => ({ title: `$${name}`, expr: /^label_values\((.*), \w+\)$/.exec(query)[1] }));
  const ofPanels = panelsOf(dashboard).flatMap(({ title, targets }) => targets.map((target) => ({ title, ...target })));
  return [...ofVariables, ...ofPanels];
}
