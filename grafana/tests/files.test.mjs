import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { tempDir } from '../../tests/e2e/support/files.mjs';
import { root } from '../../tests/e2e/support/paths.mjs';
import { output } from '../../tests/e2e/support/processes.mjs';
import { shippedRules } from '../../tests/site/rules.mjs';
import { committed, dashboardNamed, dashboards, expressionsOf, panelsOf, readAll } from './support.mjs';

test('the committed JSON is what `npm run dashboards` writes', async (t) => {
  const directory = tempDir(t);
  await output(process.execPath, [path.join(root, 'build/grafana/main.js'), directory]);
  assert.deepEqual(committed, readAll(directory));
});

test('every metric in a query is documented or recorded by a shipped rule', () => {
  const reference = fs.readFileSync(path.join(root, 'docs/metrics.md'), 'utf8');
  const documented = [...reference.matchAll(/^\| `(\w+)` \| (\w+) /gm)].flatMap(([, name, type]) =>
    type === 'histogram' ? ['bucket', 'sum', 'count'].map((part) => `${name}_${part}`) : name,
  );
  const known = new Set([...documented, ...shippedRules().map(({ record }) => record)]);
  for (const expression of dashboards.flatMap(expressionsOf)) {
    const spelt = ['hpc_', 'hpc:'].map((prefix) => expression.replaceAll('${prefix}', prefix)).join(' ');
    const names = spelt.match(/\b(hpc|batchsight)[_:][\w:]+/g) ?? [];
    assert.deepEqual(
      names.filter((name) => !known.has(name)),
      [],
      expression,
    );
  }
});

test('no query or rule names a bucket, whose bound Prometheus 2 spells 60 and Prometheus 3 spells 60.0', () => {
  const expressions = [...dashboards.flatMap(expressionsOf), ...shippedRules().map(({ expr }) => expr)];
  assert.deepEqual(
    expressions.filter((expression) => /\ble\s*(=|!=|!~)/.test(expression)),
    [],
  );
});

const variablesOf = (dashboard) => dashboard.templating.list.map(({ name }) => name);

/** Checks that `url` leads to a dashboard that has each variable that it sets. */
function assertLeadsSomewhere(url) {
  const target = dashboards.find(({ uid }) => uid === /^\/d\/([\w-]+)/.exec(url)[1]);
  assert.ok(target, url);
  for (const [, set, kept] of url.matchAll(/var-(\w+)=|\$\{(\w+):queryparam\}/g)) {
    assert.ok(variablesOf(target).includes(set ?? kept), `${set ?? kept} in ${url}`);
  }
}

test('a click on an owner keeps the other filters', () => {
  const [{ fieldConfig }] = panelsOf(dashboardNamed('usage')).filter(({ title }) => title.startsWith('In the time range'));
  const { properties } = fieldConfig.overrides.find(({ matcher }) => matcher.options === 'Group');
  const [{ url }] = properties.find(({ id }) => id === 'links').value;
  assert.match(url, /var-group=.*\{queue:queryparam\}/);
  assert.doesNotMatch(url, /\{group:queryparam\}/);
});

test("each alert's link leads to a dashboard and its variables", () => {
  for (const { annotations } of shippedRules().filter(({ alert }) => alert))
    assertLeadsSomewhere(annotations.dashboard_url.slice(annotations.dashboard_url.indexOf('/d/')));
});

for (const dashboard of dashboards) {
  test(`${dashboard.uid} keeps the conventions`, () => {
    assert.equal(variablesOf(dashboard)[0], 'datasource');
    assert.ok(variablesOf(dashboard).includes('cluster'));
    assert.equal(new Set(dashboard.panels.map(({ id }) => id)).size, dashboard.panels.length);
    for (const { title, description, gridPos, fieldConfig, targets, datasource } of panelsOf(dashboard)) {
      assert.ok(description, `${title} has no description`);
      assert.match(fieldConfig.defaults.noValue, /^\D+$/, `${title} must not show a number for no data`);
      assert.ok(gridPos.x + gridPos.w <= 24, `${title} overflows its line`);
      assert.equal(datasource.uid, '${datasource}', title);
      for (const { expr } of targets) assert.ok(expr.includes('$cluster'), `${title} ignores the cluster`);
    }
  });

  test(`the menu of ${dashboard.uid} is in view, and carries no "All" to where one name is needed`, () => {
    assert.equal(dashboard.templating.list[0].current.value, 'default');
    assert.equal(dashboard.links.length, dashboards.length - 1);
    for (const { url, placement, includeVars, keepTime } of dashboard.links) {
      assertLeadsSomewhere(url);
      assert.deepEqual([placement, includeVars, keepTime], [undefined, false, true]);
      if (/-(job|my-usage|node)\?/.test(url)) assert.ok(url.endsWith('?${datasource:queryparam}&${cluster:queryparam}'), url);
    }
  });

  test(`each job and user in a table of ${dashboard.uid} links to its built-in page`, () => {
    for (const { title, fieldConfig } of panelsOf(dashboard).filter(({ type }) => type === 'table')) {
      for (const { matcher, properties } of fieldConfig.overrides) {
        const folder = { Job: 'jobs', User: 'users', Group: 'groups', Account: 'accounts' }[matcher.options];
        if (folder) assert.ok(JSON.stringify(properties).includes(`:raw}/${folder}/`), `${matcher.options} in ${title}`);
      }
    }
  });

  test(`the links of ${dashboard.uid} lead somewhere, with the time range and the cluster`, () => {
    for (const panel of panelsOf(dashboard)) {
      const columns = Object.values(panel.transformations?.at(-1).options.renameByName ?? { label: 'node' });
      JSON.parse(JSON.stringify(panel), (key, url) => {
        if (key !== 'url') return url;
        if (url.startsWith('/d/')) {
          assertLeadsSomewhere(url);
          assert.match(url, /__url_time_range.*(var-cluster=|\{cluster:queryparam)/);
        } else {
          assert.match(url, /^\$\{__data.fields\["Pages"\]:raw\}\/((jobs|users|groups|accounts|projects)\/|runbooks#)\$/);
        }
        for (const [, column] of url.matchAll(/fields\["(.*?)"\]/g)) assert.ok(columns.includes(column), url);
      });
    }
  });
}
