// The `prometheus` source: how it asks, and what it makes of dcgm-exporter's series in real stores.
import assert from 'node:assert/strict';
import http from 'node:http';
import https from 'node:https';
import { test } from 'node:test';
import { installCluster } from '../site/clusters.mjs';
import { startReceiver } from '../site/history.mjs';
import { startPast } from '../site/past.mjs';
import { remoteWrite } from '../site/remote-write.mjs';
import { AFTERNOON, runBatchsight, simulatedCluster } from './support/batchsight.mjs';
import { tempDir } from './support/files.mjs';
import { listen } from './support/lifetime.mjs';
import { parseMetrics } from './support/metrics.mjs';
import { startVictoriaMetrics } from './support/monitoring.mjs';
import { freeAddress, get } from './support/processes.mjs';
import { webFiles } from './support/web.mjs';

const EMPTY = JSON.stringify({ status: 'success', data: { resultType: 'vector', result: [] } });

async function once(t, flags, command = 'once') {
  const { env } = await simulatedCluster(t, ['--nodes=12']);
  const result = await runBatchsight([command, '--accounting.history=1h', ...flags], { env: { ...env, ...AFTERNOON } });
  return { ...result, ...(command === 'once' && parseMetrics(result.stdout)) };
}

test('it sends the certificate, credentials, headers and matchers of the file', async (t) => {
  const web = webFiles(t);
  web.issue('client', { by: 'ca' });
  const requests = [];
  const tls = { cert: web.read('server.crt'), key: web.read('server.key'), ca: web.ca, requestCert: true };
  const server = https.createServer(tls, (request, response) => requests.push(request) && response.end(EMPTY));
  await listen(t, server);
  web.write('token', '\ufeffa-token-of-some-length\r\n');
  const prometheus = {
    ...{ ca_file: 'ca.crt', cert_file: 'client.crt', key_file: 'client.key', token_file: 'token' },
    headers: { 'X-Scope-OrgID': 'hpc' },
    matchers: { site: 'a"b\\' },
  };
  const flags = [`--prometheus.url=https://127.0.0.1:${server.address().port}/select/`, `--config.file=${web.write('b.yml', { prometheus })}`];
  const page = await once(t, flags);
  assert.deepEqual([page.status, page.value('batchsight_evidence_nodes')], [0, 0], page.stderr);
  const [{ url, headers }] = requests;
  assert.deepEqual([headers.authorization, headers['x-scope-orgid']], ['Bearer a-token-of-some-length', 'hpc']);
  assert.match(url, /^\/select\/api\/v1\/query\?/);
  assert.ok(decodeURIComponent(url).includes('{cluster="simulated",site="a\\"b\\\\"}'), url);
  assert.match((await once(t, flags, 'check')).stdout, /no series of the node role for this cluster/);
});

test('a Prometheus that is down, slow or refusing fails its own source alone, and says so', async (t) => {
  const serving = async (answer) => {
    const server = http.createServer(answer);
    await listen(t, server);
    return `127.0.0.1:${server.address().port}`;
  };
  for (const [address, message] of [
    [await freeAddress(), /source prometheus failed.*connect/i],
    [await serving(() => {}), /no whole reply within 5 s/],
    [await serving((_, response) => response.writeHead(401).end()), /HTTP 401; give its credentials/],
    [await serving((_, response) => response.end('<html>')), /no whole result/],
  ]) {
    const page = await once(t, [`--prometheus.url=http://${address}`, '--poll.timeout=5s']);
    assert.match(page.stderr, message);
    const failing = page.select('batchsight_source_up').filter(({ value }) => value === 0);
    assert.deepEqual([page.status, failing.map(({ labels }) => labels.source)], [1, ['prometheus']]);
    assert.ok(page.sum('hpc_workload_jobs', { state: 'running' }) > 0);
    assert.deepEqual([page.value('batchsight_verdicts_current'), page.value('batchsight_evidence_nodes')], [0, undefined]);
  }
});

test('mistakes in its settings are named', async (t) => {
  const web = webFiles(t);
  for (const [url, prometheus, message] of [
    ['127.0.0.1:9090', {}, /--prometheus\.url: the URL must be http/],
    ['http://127.0.0.1:1', { cert_file: 'server.crt' }, /needs an https/],
    ['http://127.0.0.1:1', { matchers: { 'a b': 'c' } }, /prometheus\.matchers\.a b: this is not a label/],
    ['http://127.0.0.1:1', { headers: { A: 'b\nC: d' } }, /one line of ASCII/],
    ['http://127.0.0.1:1', { login_file: 'missing' }, /missing/],
  ]) {
    const { status, stderr } = await once(t, [`--prometheus.url=${url}`, `--config.file=${web.write('b.yml', { prometheus })}`]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test('multiprocessor activity decides ahead of utilisation, from either exporter', async (t) => {
  const now = Number(AFTERNOON.BATCHSIGHT_SIM_TIME);
  const options = { name: 'simulated', scheduler: 'slurm', seed: 1, nodes: 48 };
  const nodeRole = parseMetrics(await (await installCluster(tempDir(t), options)).ask(now, 'node-role'));
  const holders = nodeRole.select('hpc_gpu_job_info').map(({ labels }) => labels);
  const times = Array.from({ length: 2 * 80 }, (_, i) => now + 60 - 30 * i).reverse();
  // Every GPU is fully utilised. An odd job keeps one multiprocessor of 132 busy, and an even one half of them.
  const activity = (id) => (id % 2 ? 1 / 132 : 0.5);
  const cases = { ours: [], theirs: [], both: [] };
  for (const { node, gpu, mig, job_id } of holders) {
    const uuid = `GPU-${node}-${gpu}`;
    const card = { node, gpu, ...(mig && { mig }) };
    // dcgm-exporter numbers cards in another order, and slices by GPU instance.
    const instance = mig && String(7 + Number(mig));
    const dcgm = { node, gpu: String(7 - gpu), UUID: uuid, ...(mig && { GPU_I_ID: instance }) };
    const ours = [
      ['hpc_gpu_info', { ...card, uuid: mig ? `MIG-${mig}` : uuid }, 1],
      ['hpc_gpu_job_info', { ...card, job_id }, 1],
      mig ? ['hpc_gpu_mig_info', { ...card, card_uuid: uuid, gpu_instance: instance }, 1] : ['hpc_gpu_utilization_ratio', card, 1],
    ];
    const theirs = (labels) => [['DCGM_FI_DEV_GPU_UTIL', labels, mig ? 0 : 100], ['DCGM_FI_PROF_SM_ACTIVE', labels, activity(job_id)]];
    cases.ours.push(...ours, ['hpc_gpu_sm_active_ratio', card, activity(job_id)]);
    cases.theirs.push(...theirs({ ...dcgm, hpc_job: job_id }));
    cases.both.push(...ours, ...theirs(dcgm));
  }
  const stores = [await startReceiver(t, 2), await startVictoriaMetrics(t)];
  await remoteWrite(stores, Object.entries(cases).flatMap(([site, rows]) => rows.map(([name, labels, value]) => ({
    labels: { __name__: name, cluster: 'simulated', site, ...labels },
    samples: times.map((time) => [time, value]),
  }))));
  await get(`${stores[1].url}/internal/force_flush`);

  for (const [site, { url }] of Object.keys(cases).flatMap((name) => stores.map((store) => [name, store]))) {
    const own = await installCluster(tempDir(t), options);
    own.flags = own.flags.map((flag) => flag.replace('history=32d', 'history=1h'));
    own.flags = own.flags.filter((flag) => !flag.startsWith('--config.file'));
    const config = webFiles(t).write('b.yml', { prometheus: { matchers: { site } } });
    const exporter = startPast(t, own, 60, [`--prometheus.url=${url}`, `--config.file=${config}`]);
    await exporter.pageAt(now - 60);
    const page = parseMetrics(await exporter.pageAt(now));
    const seen = new Set();
    for (const { job_id, mig } of holders) {
      if (!(page.value('hpc_job_run_time_seconds', { job_id }) > 3600 + 180)) continue;
      const idle = job_id % 2 ? page.value('hpc_job_gpus', { job_id }) : undefined;
      assert.equal(page.value('hpc_job_idle_gpus', { job_id }), idle, `${site}: job ${job_id}`);
      seen.add(`${idle ? 'idle' : 'busy'} ${mig ? 'slice' : 'card'}`);
    }
    assert.deepEqual([...seen].sort(), ['busy card', 'busy slice', 'idle card', 'idle slice']);
    await exporter.stop();
  }
});

test("dcgm-exporter's past shows idle GPUs at once, in Prometheus and in VictoriaMetrics", async (t) => {
  const now = Number(AFTERNOON.BATCHSIGHT_SIM_TIME);
  const options = { name: 'simulated', scheduler: 'slurm', seed: 1, nodes: 48 };
  const cluster = await installCluster(tempDir(t), options);
  const nodeRole = parseMetrics(await cluster.ask(now, 'node-role'));
  const cards = nodeRole.select('hpc_gpu_utilization_ratio').map(({ labels }) => labels);
  // The cards of every other node are at rest.
  const nodes = [...new Set(cards.map(({ node }) => node))];
  const rests = (node) => nodes.indexOf(node) % 2 === 0;
  const times = Array.from({ length: 2 * 80 }, (_, i) => now + 60 - 30 * i).reverse();
  const series = cards.map(({ node, gpu }) => ({
    labels: { __name__: 'DCGM_FI_DEV_GPU_UTIL', cluster: 'simulated', node, gpu },
    samples: times.map((time) => [time, rests(node) ? 0 : 90]),
  }));
  const stores = [await startReceiver(t, 2), await startVictoriaMetrics(t)];
  await remoteWrite(stores, series);
  await get(`${stores[1].url}/internal/force_flush`);

  const judge = async ({ url }) => {
    const own = await installCluster(tempDir(t), options);
    own.flags = own.flags.map((flag) => flag.replace('history=32d', 'history=1h'));
    const exporter = startPast(t, own, 60, [`--prometheus.url=${url}`]);
    await exporter.pageAt(now - 60);
    const page = parseMetrics(await exporter.pageAt(now));
    assert.equal(page.value('batchsight_evidence_nodes'), nodes.length);
    const seen = { idle: 0, busy: 0 };
    for (const { labels, value: gpus } of page.select('hpc_job_gpus')) {
      const job = { job_id: labels.job_id };
      const own = page.select('hpc_job_node_info', job).map(({ labels }) => labels.node);
      const isJudged = gpus > 0 && own.length === 1 && nodes.includes(own[0]) && page.value('hpc_job_info', { ...job, state: 'running' });
      const age = page.value('hpc_job_run_time_seconds', job);
      if (!isJudged || Math.abs(age - 3600) < 180) continue;
      const isIdle = rests(own[0]) && age > 3600;
      assert.equal(page.value('hpc_job_idle_gpus', job), isIdle ? gpus : undefined, labels.job_id);
      ++seen[isIdle ? 'idle' : 'busy'];
    }
    assert.ok(seen.idle > 0 && seen.busy > 0, JSON.stringify(seen));
  };
  await Promise.all(stores.map(judge));
});
