import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { runBatchsight, simulatedCluster, startBatchsight } from './support/batchsight.mjs';
import { standIns, tempDir } from './support/files.mjs';
import { eventually, waitFor } from './support/lifetime.mjs';
import { get } from './support/processes.mjs';

const WORKING = 'exec "$REAL/squeue" "$@"';

async function serve(t, squeue, args) {
  const { bin, env } = await simulatedCluster(t);
  const commands = standIns(t, { squeue });
  const server = await startBatchsight(t, ['serve', ...args], { env: { ...env, REAL: bin, PATH: `${commands.bin}:${bin}` } });
  return { ...server, commands };
}

const isAlive = (pid) => fs.existsSync(`/proc/${pid}`) && !/\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));

test('scrapes never reach the scheduler, and gzip gives the same page', async (t) => {
  const { url, commands } = await serve(t, WORKING, ['--poll.interval=1h']);
  await waitFor('readiness', () => get(`${url}/-/ready`));
  const replies = await Promise.all(
    Array.from({ length: 20 }, (_, i) => fetch(`${url}/metrics`, { headers: { 'Accept-Encoding': i % 2 ? 'gzip' : 'gzip;q=0' } })),
  );
  assert.deepEqual(replies.slice(0, 2).map((reply) => reply.headers.get('content-encoding')), [null, 'gzip']);
  const pages = new Set(await Promise.all(replies.map((reply) => reply.text())));
  assert.equal(pages.size, 1);
  assert.match([...pages][0], /^hpc_job_info/m);
  assert.equal(commands.calls('squeue').length, 1);
});

test('HTTP is read-only and serves no files', async (t) => {
  const { url, address } = await serve(t, WORKING, []);
  for (const method of ['POST', 'PUT', 'DELETE']) assert.equal((await fetch(`${url}/metrics`, { method })).status, 405);
  assert.equal((await fetch(`${url}/etc/passwd`)).status, 404);
  assert.equal((await fetch(`${url}/metrics`, { method: 'HEAD' })).status, 200);

  const second = await runBatchsight(['serve', '--scheduler=slurm', `--web.listen-address=${address}`]);
  assert.equal(second.status, 1);
  assert.match(second.stderr, /cannot listen on .*in use/);
});

test('an outage withdraws jobs without a zero, shows on the status page, and ends', async (t) => {
  const { url, scrape, commands } = await serve(t, WORKING, ['--poll.interval=500ms', '--poll.max-age=2s']);
  await waitFor('jobs', async () => (await scrape()).sum('hpc_workload_jobs') > 0);

  commands.set('squeue', 'echo "<script>down</script>" >&2; exit 1');
  let page;
  await waitFor('the withdrawal', async () => {
    page = await scrape();
    return !(page.sum('hpc_workload_jobs') > 0);
  });
  assert.equal(page.sum('hpc_workload_jobs'), undefined);
  assert.equal(page.value('batchsight_source_up', { source: 'jobs' }), 0);
  const status = await get(`${url}/`);
  assert.match(status, /<th>jobs<\/th><td class="down">.*&lt;script&gt;down/);
  assert.doesNotMatch(status, /<script>/);
  await waitFor('readiness', () => get(`${url}/-/ready`));

  commands.set('squeue', WORKING);
  await eventually('the recovery', async () => assert.ok((await scrape()).sum('hpc_workload_jobs') > 0));
});

test('a frozen command holds back no other source, and SIGTERM leaves no child', async (t) => {
  const pidFile = path.join(tempDir(t), 'pids');
  const stubborn = `trap '' TERM; sleep 600 & echo $$ $! >${pidFile}.new; mv ${pidFile}.new ${pidFile}; wait`;
  const { url, scrape, stop, commands } = await serve(t, stubborn, ['--poll.interval=200ms', '--poll.timeout=1h']);
  await waitFor('nodes', async () => (await scrape()).value('batchsight_source_polls_total', { source: 'nodes' }) > 3);
  assert.equal((await scrape()).value('batchsight_source_up', { source: 'jobs' }), 0);
  assert.equal((await fetch(`${url}/-/ready`)).status, 503);
  const pids = await waitFor('the command', () => fs.readFileSync(pidFile, 'utf8').trim().split(' '));
  assert.equal(commands.calls('squeue').length, 1);
  assert.deepEqual(pids.map(isAlive), [true, true]);

  assert.equal((await stop()).status, 0);
  await eventually('its end', () => assert.deepEqual(pids.map(isAlive), [false, false]));
});
