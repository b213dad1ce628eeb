// Two Prometheus shards write to VictoriaMetrics, where vmalert evaluates the shipped rules.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import YAML from 'yaml';
import { AFTERNOON, simulatedCluster, startBatchsight } from './support/batchsight.mjs';
import { tempDir, tempFile } from './support/files.mjs';
import { eventually, listen } from './support/lifetime.mjs';
import {
  agentFlag,
  callApi,
  sendPage,
  startVictoriaMetrics,
  startVmalert,
  startAlertmanager,
  startWebhook,
} from './support/monitoring.mjs';
import { root, tool } from './support/paths.mjs';
import { get, output, startServer } from './support/processes.mjs';

/** Stands in for the node role of every node, each with a load of 1. */
async function startNodes(t) {
  const server = http.createServer((request, response) => sendPage(response, 'hpc_host_load1 1\n'));
  await listen(t, server);
  return `127.0.0.1:${server.address().port}`;
}

async function startShard(t, shard, { exporter, store, nodes }) {
  const text = fs.readFileSync(path.join(root, 'alerts/shard.yml'), 'utf8');
  const config = YAML.parse(
    text.replaceAll('127.0.0.1:10341', exporter.address).replace('127.0.0.1:8428', store.address),
  );
  const [cluster, ofNodes] = config.scrape_configs;
  config.global.scrape_interval = ofNodes.scrape_interval = '2s';
  ofNodes.relabel_configs.at(-1).regex = String(shard);
  // The simulated nodes' names are not on the network.
  ofNodes.relabel_configs.push(
    { source_labels: ['node'], target_label: 'instance' },
    { target_label: '__address__', replacement: nodes },
  );
  config.scrape_configs = shard === 0 ? [cluster, ofNodes] : [ofNodes];
  const flags = [
    `--config.file=${tempFile(t, 'shard.yml', config)}`,
    await agentFlag(),
    `--storage.agent.path=${tempDir(t)}`,
  ];
  return startServer(t, tool('prometheus'), flags);
}

test('shards scrape each node once, and the rules run on what they write', async (t) => {
  const { bin, env } = await simulatedCluster(t, ['--nodes=12']);
  const listing = await output(path.join(bin, 'scontrol'), ['show', 'node'], { env: AFTERNOON });
  const on = listing
    .split('\n')
    .filter((line) => line && !line.includes('POWERED_DOWN'))
    .map((line) => /NodeName=(\S+)/.exec(line)[1]);
  const exporter = await startBatchsight(t, ['serve'], { env: { ...env, ...AFTERNOON }, readyPath: '/sd' });
  const store = await startVictoriaMetrics(t, ['-search.latencyOffset=1s']);
  const nodes = await startNodes(t);
  const shards = await Promise.all([0, 1].map((shard) => startShard(t, shard, { exporter, store, nodes })));

  await eventually('each node to be in one shard', async () => {
    const targetsOf = async ({ url }) =>
      (await callApi(url, 'targets')).activeTargets.flatMap(({ labels }) => labels.node ?? []);
    const shares = await Promise.all(shards.map(targetsOf));
    assert.ok(shares.every((share) => share.length > 0));
    assert.deepEqual(shares.flat().sort(), on.sort());
  });

  const webhook = await startWebhook(t);
  const alertmanager = await startAlertmanager(t, { webhook });
  const vmalert = await startVmalert(t, { store, alertmanager });
  await eventually('a rule to add up both shards', async () => {
    const query = 'sum(hpc:host_load1)';
    assert.equal(Number((await callApi(store.url, 'query', { query })).result[0].value[1]), on.length);
  });
  await eventually('the overrun to be sent', () =>
    assert.ok(webhook.alerts.some(({ labels }) => labels.alertname === 'HpcJobOverrun')),
  );
  const { groups } = JSON.parse(await get(`${vmalert.url}/api/v1/rules`)).data;
  assert.deepEqual(
    groups
      .flatMap((group) => group.rules)
      .filter((rule) => rule.lastError)
      .map((rule) => `${rule.name}: ${rule.lastError}`),
    [],
  );
});

test('in vmalert, each alert fires with working links, whichever labels are missing', async (t) => {
  // Of these, a series has those that its alert needs. An owner's labels are often missing.
  const usual = ['cluster', 'cluster_name', 'instance', 'source', 'queue', 'node', 'node_class', 'job_id', 'gpu', 'fault', 'xid',
    'budget', 'pool', 'license', 'kind', 'resource', 'filesystem'];
  const expected = new Set();
  const rewrite = (text) => {
    const { groups } = YAML.parse(text);
    for (const rule of groups.flatMap(({ rules }) => rules).filter(({ alert }) => alert)) {
      rule.expr = `vector(1) or label_set(vector(1), ${usual.map((name) => `"${name}", "x"`)})`;
      expected.add(`${rule.alert} bare`).add(`${rule.alert} usual`);
    }
    return JSON.stringify({ groups });
  };
  const alertmanager = await startAlertmanager(t, { webhook: await startWebhook(t) });
  await startVmalert(t, { store: await startVictoriaMetrics(t), alertmanager, rewrite });
  await eventually('every alert', async () => {
    const alerts = JSON.parse(await get(`${alertmanager.url}/api/v2/alerts`));
    assert.deepEqual(new Set(alerts.map(({ labels }) => `${labels.alertname} ${labels.cluster ? 'usual' : 'bare'}`)), expected);
    for (const { labels, annotations } of alerts) {
      assert.equal(annotations.runbook_url, `http://127.0.0.1:10341/runbooks#${labels.alertname.toLowerCase()}`);
      assert.match(annotations.dashboard_url, /^http:\/\/127\.0\.0\.1:3000\/d\/batchsight-[-\w?&=%]+$/);
      assert.doesNotMatch(annotations.dashboard_url, /%3C/);
      if (labels.cluster) assert.doesNotMatch(annotations.description, /no value/);
    }
  });
});
