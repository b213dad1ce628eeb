// scripts/run. Grafana is a stand-in, and is only ever fetched from loopback.
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import YAML from 'yaml';
import { shellQuote, tempDir } from './support/files.mjs';
import { Hopeless, defer, eventually, listen, waitFor } from './support/lifetime.mjs';
import { built, root } from './support/paths.mjs';
import { loginOf, privateCluster } from './support/private.mjs';
import { freeAddress, get, output, start } from './support/processes.mjs';

/** Resolves once scripts/run has said all. */
async function startRun(t, args, variables, dir = tempDir(t)) {
  // The type that the build already has, so that nothing is compiled again.
  const [, buildType] = /^CMAKE_BUILD_TYPE:\w+=(.*)$/m.exec(fs.readFileSync(built('CMakeCache.txt'), 'utf8'));
  const env = {
    ...process.env,
    BATCHSIGHT_BUILD_TYPE: buildType,
    BATCHSIGHT_RUN_DIR: dir,
    BATCHSIGHT_GRAFANA_ARCHIVE: `http://${await freeAddress()}/grafana.tar.gz`,
    no_proxy: '127.0.0.1',
    ...variables,
  };
  const script = start(t, path.join(root, 'scripts/run'), args, { env, detached: true });
  defer(t, () => script.isRunning() && process.kill(-script.pid, 'SIGKILL'));
  const hasStarted = () => {
    if (!script.isRunning()) throw new Hopeless(script.log());
    return script.log().includes('Ctrl-C');
  };
  // Making the past takes minutes under a sanitizer.
  await waitFor('the addresses', hasStarted, { timeoutMs: 600_000 });
  const [pages, prometheus, alertmanager, grafana] = ['batchsight', 'Prometheus', 'Alertmanager', 'Grafana'].map(
    (name) => new RegExp(`^  ${name} +(http://127\\.0\\.0\\.1:\\d+)`, 'm').exec(script.log())?.[1],
  );
  const api = async (request, options) => (await (await fetch(`${prometheus}/api/v1/${request}`, options)).json()).data;
  const value = async (query, options) => (await api(`query?query=${encodeURIComponent(query)}`, options)).result[0]?.value[1];
  const stop = async () => {
    assert.equal((await script.stop('SIGINT')).status, 0);
    assert.throws(() => process.kill(-script.pid, 0), { code: 'ESRCH' });
  };
  return { log: script.log(), pages, prometheus, alertmanager, grafana, api, value, stop, dir };
}

/** A Grafana's home, whose server answers any request with its arguments and environment. */
function writeGrafana(home) {
  const server = `require('http').createServer((request, response) => response.end(JSON.stringify({args: process.argv.slice(1), env: process.env})))
    .listen(process.env.GF_SERVER_HTTP_PORT, process.env.GF_SERVER_HTTP_ADDR)`;
  for (const folder of ['bin', 'conf']) fs.mkdirSync(path.join(home, folder), { recursive: true });
  fs.writeFileSync(path.join(home, 'conf/defaults.ini'), '');
  const script = `#!/bin/sh\nexec ${shellQuote(process.execPath)} -e ${shellQuote(server)} "$@"\n`;
  fs.writeFileSync(path.join(home, 'bin/grafana'), script, { mode: 0o755 });
}

async function serveGrafanaArchive(t) {
  const dir = tempDir(t);
  writeGrafana(path.join(dir, 'grafana-1'));
  await output('tar', ['-czf', 'archive', 'grafana-1'], { cwd: dir });
  const archive = fs.readFileSync(path.join(dir, 'archive'));
  const served = { requests: 0 };
  const server = http.createServer((request, response) => response.end(archive, () => served.requests++));
  await listen(t, server);
  served.variables = {
    BATCHSIGHT_GRAFANA_ARCHIVE: `http://127.0.0.1:${server.address().port}/grafana.tar.gz`,
    BATCHSIGHT_GRAFANA_SHA256: createHash('sha256').update(archive).digest('hex'),
  };
  return served;
}

test('a real cluster gets a ledger, closed servers if it hides jobs, and the installed Grafana on our settings', async (t) => {
  const usr = tempDir(t);
  writeGrafana(path.join(usr, 'share/grafana'));
  fs.mkdirSync(path.join(usr, 'sbin'));
  fs.writeFileSync(path.join(usr, 'sbin/grafana'), '#!/bin/sh\necho "the wrapper ran"; exit 1\n', { mode: 0o755 });
  const { env, squeue } = await privateCluster(t, 'jobs');
  // The simulated nodes' names may be those of real machines.
  const flags = ['--no-collector.nodes', '--accounting.history=1h', `--web.listen-address=${await freeAddress()}`];
  const run = await startRun(t, flags, { ...env, PATH: `${usr}/sbin:${env.PATH}:${process.env.PATH}`, GF_DATABASE_URL: 'site' });
  const state = path.join(run.dir, 'real');
  assert.equal(fs.statSync(state).mode & 0o777, 0o700);
  for (const url of [`${run.pages}/metrics`, `${run.prometheus}/api/v1/targets`, `${run.alertmanager}/api/v2/alerts`]) {
    assert.deepEqual([(await fetch(url)).status, (await fetch(url, loginOf(state))).status], [401, 200], url);
  }
  const running = (await squeue()).filter((job) => job.state === 'running');
  const { user } = running[0];
  const shown = await run.value(`sum(hpc_workload_jobs{user="${user}", state="running"})`, loginOf(state));
  assert.equal(Number(shown), running.filter((job) => job.user === user).length);
  assert.ok(fs.existsSync(path.join(state, 'ledger/ledger.db')));

  const grafana = JSON.parse(await get(run.grafana));
  assert.deepEqual(grafana.args, ['server', `--homepath=${usr}/share/grafana`, `--config=${state}/grafana.ini`]);
  assert.deepEqual([grafana.env.GF_AUTH_ANONYMOUS_ENABLED, grafana.env.GF_DATABASE_URL], ['false', undefined]);
  const file = path.join(grafana.env.GF_PATHS_PROVISIONING, 'datasources/batchsight.yml');
  const [source] = YAML.parse(fs.readFileSync(file, 'utf8')).datasources;
  assert.equal(`Basic ${btoa(`${source.basicAuthUser}:${source.secureJsonData.basicAuthPassword}`)}`, loginOf(state).headers.authorization);
  await run.stop();
});

test('simulated clusters have data behind each address, and keep their history and their Grafana', async (t) => {
  const archive = await serveGrafanaArchive(t);
  const flags = ['--nodes=12', '--history=1'];
  const run = await startRun(t, flags, archive.variables);
  assert.match(run.log, /^ {2}batchsight +http.*^ {2}Prometheus.*SIMULATED/ms);
  assert.match(run.log, /Simulating 1 h of history.* 100%/);
  assert.equal(await run.value('count(hpc_node_state{cluster="simulated"})'), '12');
  assert.equal(await run.value('count(hpc:node_processors{cluster="simulated"})'), '12');
  assert.equal(await run.value('batchsight_source_up{source="prometheus"}'), '1');
  assert.equal(await run.value(`count(batchsight_links_info{pages="${run.pages}", grafana="${run.grafana}"})`), '1');
  await eventually('the usual intervals', async () => {
    assert.ok((await run.api('rules')).groups.every(({ interval }) => interval > 2));
  });
  // A scrape loop that the reload had ended would mark its series stale by now.
  await sleep(5000);
  assert.equal(await run.value('count(hpc_node_state{cluster="simulated"})'), '12');
  // What LSF lists depends on the hour: its cloud hosts come and go, and its master is down at night.
  assert.equal(await run.value('count(batchsight_source_up{cluster="sim-lsf", source="jobs"})'), '1');
  assert.doesNotMatch((await run.api('status/config')).yaml, /http_sd_configs/);
  assert.match(JSON.stringify(await run.api('rules')), /HpcJobOverrun/);
  assert.equal(JSON.parse(await get(run.grafana)).env.BATCHSIGHT_PROMETHEUS_URL, run.prometheus);
  for (const [, command] of run.log.matchAll(/^ {2}(\/\S+\/batchsight .*)$/gm)) {
    assert.ok((await output('sh', ['-c', command])).split('\n').length > 4, command);
  }
  assert.match(run.log, /batchsight jobs$/m);
  const earlier = `count(hpc:node_load1{cluster="simulated"} @ ${Math.floor(Date.now() / 1000) - 2400})`;
  const nodesThen = await run.value(earlier);
  assert.ok(nodesThen > 0);
  await run.stop();

  const again = await startRun(t, flags, archive.variables, run.dir);
  assert.doesNotMatch(again.log, /Simulating|Fetching/);
  assert.equal(await again.value(earlier), nodesThen);
  assert.deepEqual([Boolean(again.grafana), archive.requests], [true, 1]);
  await again.stop();
});

test('runs at once do not clash, and go on without a Grafana that is refused, altered or not wanted', async (t) => {
  const archive = await serveGrafanaArchive(t);
  const dir = tempDir(t);
  const flags = ['--nodes=2', '--history=0'];
  const runs = await Promise.all([
    startRun(t, flags, {}, dir),
    startRun(t, flags, { ...archive.variables, BATCHSIGHT_GRAFANA_SHA256: '0'.repeat(64) }, dir),
    startRun(t, [...flags, '--no-grafana'], archive.variables, dir),
  ]);
  const [refused, altered, unwanted] = runs.map(({ log }) => log.match(/^.*without Grafana.*$/gm));
  assert.match(refused.join('\n'), /^.*could not be fetched: .*connect.*$/i);
  assert.match(altered.join('\n'), /^.*wrong checksum$/);
  assert.deepEqual([unwanted, archive.requests], [null, 1]);
  assert.equal(new Set(runs.flatMap((run) => [run.pages, run.prometheus, run.alertmanager])).size, 9);
  assert.deepEqual(fs.readdirSync(dir).sort(), ['simulated', 'simulated-2', 'simulated-3']);
  for (const run of runs) {
    assert.deepEqual([run.grafana, await run.value('count(hpc_node_state{cluster="simulated"})')], [undefined, '2']);
    await run.stop();
  }
});
