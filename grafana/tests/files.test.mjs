import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import YAML from 'yaml';
import { tempDir } from '../../tests/e2e/support/files.mjs';
import { root } from '../../tests/e2e/support/paths.mjs';
import { output } from '../../tests/e2e/support/processes.mjs';
import { committed, dashboards, panelsOf, queriesOf, readAll } from './support.mjs';

test('the committed JSON is what `npm run dashboards` writes', async (t) => {
  const directory = tempDir(t);
  await output(process.execPath, [path.join(root, 'build/grafana/main.js'), directory]);
  assert.deepEqual(committed, readAll(directory));
});

test('every metric in a query is documented or recorded by a shipped rule', () => {
  const reference = fs.readFileSync(path.join(root, 'docs/metrics.md'), 'utf8');
  const documented = [...reference.matchAll(/^\| `(\w+)` \|/gm)].map(([, name]) => name);
  const recorded = Object.values(readAll(path.join(root, 'alerts/rules')))
    .flatMap((text) => YAML.parse(text).groups)
    .flatMap(({ rules }) => rules.map(({ record }) => record));
  const known = new Set([...documented, ...recorded]);
  for (const { title, expr } of dashboards.flatMap(queriesOf)) {
    const names = expr.match(/\b(hpc|batchsight)[_:][\w:]+/g);
    assert.deepEqual(names.filter((name) => !known.has(name)), [], title);
  }
});

for (const dashboard of dashboards) {
  test(`${dashboard.uid} keeps the conventions`, () => {
    assert.deepEqual(dashboard.templating.list.slice(0, 2).map(({ name }) => name), ['datasource', 'cluster']);
    assert.equal(new Set(dashboard.panels.map(({ id }) => id)).size, dashboard.panels.length);
    for (const { title, description, gridPos, fieldConfig, targets, datasource } of panelsOf(dashboard)) {
      assert.ok(description, `${title} has no description`);
      assert.match(fieldConfig.defaults.noValue, /^\D+$/, `${title} must not show a number for no data`);
      assert.ok(gridPos.x + gridPos.w <= 24, `${title} overflows its line`);
      assert.equal(datasource.uid, '${datasource}', title);
      for (const { expr } of targets) assert.ok(expr.includes('$cluster'), `${title} ignores the cluster`);
    }
  });
}
