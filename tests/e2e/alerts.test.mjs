import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import YAML from 'yaml';
import { startBatchsight } from './support/batchsight.mjs';
import { tempFile } from './support/files.mjs';
import { waitFor } from './support/lifetime.mjs';
import { startAlertmanager, startPrometheus, startWebhook } from './support/monitoring.mjs';
import { replayFlag, root, tool } from './support/paths.mjs';
import { get, output } from './support/processes.mjs';

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const documents = (dir) => fs.readdirSync(path.join(root, dir)).map((name) => YAML.parse(read(`${dir}/${name}`)));

const groups = documents('alerts/rules').flatMap((document) => document.groups);
const rules = groups.flatMap((group) => group.rules);
const alerts = rules.filter((rule) => rule.alert);

test("the rules stay few, and each group within Mimir's default limit", () => {
  assert.ok(rules.length - alerts.length <= 110);
  assert.deepEqual(groups.filter((group) => group.rules.length > 20).map(({ name }) => name), []);
});

test('every alert is explained, and has a runbook of its own', () => {
  const sections = [...read('docs/runbooks.md').matchAll(/^## ([A-Z][a-z]+[A-Z]\w+)$/gm)].map(([, name]) => name);
  assert.deepEqual(new Set(alerts.map(({ alert }) => alert)), new Set(sections));
  for (const { alert, labels, annotations } of alerts) {
    assert.ok(['critical', 'warning', 'info'].includes(labels.severity), alert);
    assert.ok(annotations.summary && annotations.description, alert);
    assert.match(annotations.dashboard_url, /\/d\/batchsight-.*var-cluster=/, alert);
    assert.ok(annotations.runbook_url.endsWith(`/runbooks#${alert.toLowerCase()}`), alert);
  }
});

test('the exporter serves each runbook, at the address that it gives to the alerts', async (t) => {
  const generated = await output(process.execPath, [path.join(root, 'scripts/lib/runbooks.mjs')]);
  assert.equal(read('exporter/web/templates/runbooks.html'), generated, 'run `npm run runbooks`');
  const exporter = await startBatchsight(t, ['serve', replayFlag, '--web.external-url=https://hpc.example.org/status/']);
  const [{ labels }] = (await exporter.scrape()).select('batchsight_links_info');
  assert.deepEqual([labels.pages, labels.grafana], ['https://hpc.example.org/status', 'http://hpc.example.org:3000']);
  const page = await get(`${exporter.url}/status/runbooks`);
  for (const { alert } of alerts) assert.match(page, new RegExp(`id="${alert.toLowerCase()}">\\s*<h2 id="${alert}">`));
});

test('without a setting, the links are to the address on which the exporter listens', async (t) => {
  const exporter = await startBatchsight(t, ['serve', replayFlag, '--grafana.url=https://example.org/grafana/']);
  const [{ labels }] = (await exporter.scrape()).select('batchsight_links_info');
  assert.deepEqual([labels.pages, labels.grafana], [exporter.url, 'https://example.org/grafana']);
});

test("with the shipped configuration, a target's own cluster label leaves the exporter's alone", async (t) => {
  const exporter = await startBatchsight(t, ['serve', replayFlag, '--cluster=hpc']);
  const prometheus = await startPrometheus(t, { targets: [exporter], targetLabels: { cluster: 'kubernetes' } });
  await waitFor('the jobs', () => prometheus.value('count(hpc_workload_jobs)'));
  const clusters = await prometheus.sumBy('cluster', 'count by (cluster) ({__name__=~"(hpc|batchsight)_.*"})');
  assert.deepEqual(Object.keys(clusters), ['hpc']);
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

test("the commented lines mail a job's owner, and still reach on-call", async (t) => {
  const file = tempFile(t, 'alertmanager.yml', read('alerts/alertmanager.yml').replace(/^( +)#\+ /gm, '$1'));
  const receivers = (...labels) => output(tool('amtool'), ['config', 'routes', 'test', `--config.file=${file}`, ...labels]);
  assert.equal(await receivers('alertname=HpcJobIdle', 'severity=critical', 'user=alice'), 'owner,pager\n');
  assert.equal(await receivers('alertname=HpcJobIdle', 'severity=warning', 'user=alice'), 'owner,tickets\n');
  assert.equal(await receivers('alertname=HpcJobIdle', 'severity=warning', 'user=(other)'), 'tickets\n');
});

test('a thousand idle tasks are one page, and so is an outage', async (t) => {
  const webhook = await startWebhook(t);
  const { url } = await startAlertmanager(t, { webhook, groupWait: '5s' });
  const alert = (alertname, cluster, labels) => ({ labels: { alertname, cluster, severity: 'critical', ...labels } });
  const firing = [
    alert('HpcSchedulerUnreachable', 'down'),
    alert('HpcQueueNodesDown', 'down', { queue: 'batch' }),
    alert('BatchsightSourceFailing', 'down', { severity: 'warning' }),
    ...['batch', 'long'].map((queue) => alert('HpcQueueNodesDown', 'rack', { queue })),
    alert('HpcJobOverrun', 'rack', { queue: 'batch', job_id: '5' }),
    ...Array.from({ length: 1000 }, (_, task) => alert('HpcJobIdle', 'busy', { job_id: `7_${task}` })),
  ];
  const headers = { 'Content-Type': 'application/json' };
  assert.equal((await fetch(`${url}/api/v2/alerts`, { method: 'POST', headers, body: JSON.stringify(firing) })).status, 200);
  // Its group is due after all the others.
  await fetch(`${url}/api/v2/alerts`, { method: 'POST', headers, body: JSON.stringify([alert('Last', 'none')]) });
  await waitFor('the pages', () => webhook.alerts.some(({ labels }) => labels.alertname === 'Last') && webhook.alerts.length > 1003);
  const pages = webhook.notifications.map(({ alerts: [{ labels }], alerts }) => `${labels.alertname} ${labels.cluster} ${alerts.length}`);
  assert.deepEqual(pages.sort(), ['HpcJobIdle busy 1000', 'HpcQueueNodesDown rack 2', 'HpcSchedulerUnreachable down 1', 'Last none 1']);
});
