import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import YAML from 'yaml';
import { root, tool } from './support/paths.mjs';
import { output } from './support/processes.mjs';

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const documents = (dir) => fs.readdirSync(path.join(root, dir)).map((name) => YAML.parse(read(`${dir}/${name}`)));

const alerts = documents('alerts/rules')
  .flatMap(({ groups }) => groups.flatMap(({ rules }) => rules))
  .filter((rule) => rule.alert);

test('every alert is explained, and has a runbook of its own', () => {
  const sections = [...read('docs/runbooks.md').matchAll(/^## ([A-Z][a-z]+[A-Z]\w+)$/gm)].map(([, name]) => name);
  assert.deepEqual(new Set(alerts.map(({ alert }) => alert)), new Set(sections));
  for (const { alert, labels, annotations } of alerts) {
    assert.ok(['critical', 'warning', 'info'].includes(labels.severity), alert);
    assert.ok(annotations.summary && annotations.description, alert);
    assert.equal(annotations.runbook, `docs/runbooks.md#${alert.toLowerCase()}`);
  }
});

test('every alert is tested both firing and silent', () => {
  const cases = documents('alerts/tests').flatMap(({ tests }) => tests.flatMap((each) => each.alert_rule_test ?? []));
  for (const { alert } of alerts) {
    const fires = cases.filter(({ alertname }) => alertname === alert).map((each) => each.exp_alerts?.length > 0);
    assert.deepEqual(new Set(fires), new Set([true, false]), alert);
  }
});

test('only critical alerts reach the pager', async () => {
  const config = `--config.file=${path.join(root, 'alerts/alertmanager.yml')}`;
  const receiver = (severity) => output(tool('amtool'), ['config', 'routes', 'test', config, `severity=${severity}`]);
  assert.equal(await receiver('critical'), 'pager\n');
  assert.equal(await receiver('warning'), 'tickets\n');
});
