import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { isolated, runBatchsight, simulatedCluster, startBatchsight } from './support/batchsight.mjs';
import { standIns, tempDir, tempFile } from './support/files.mjs';
import { skipWithout, waitFor } from './support/lifetime.mjs';
import { parseMetrics } from './support/metrics.mjs';
import { built, replayFlag } from './support/paths.mjs';
import { get, output, startServer } from './support/processes.mjs';

const KEY = '0123456789abcdef0123456789abcdef';
const USERS = /alice|bob|carol/;
const hashOf = (name) => createHmac('sha256', KEY).update(name).digest('hex').slice(0, 16);

function configFlag(t, labels, key = `${KEY}\n`) {
  const file = tempFile(t, 'batchsight.yml', { labels });
  fs.writeFileSync(path.join(path.dirname(file), 'names.key'), key);
  return `--config.file=${file}`;
}
const hashing = (t, hash, key) => configFlag(t, { hash, hash_key_file: 'names.key' }, key);

async function pageWith(...flags) {
  const { status, stdout, stderr } = await runBatchsight(['once', replayFlag, ...flags]);
  assert.equal(status, 0, stderr);
  return parseMetrics(stdout);
}

test('hashed users keep their figures, in lists too, and their names appear nowhere', async (t) => {
  const plain = await pageWith();
  const page = await pageWith(hashing(t, ['user', 'account']));
  assert.match(plain.text, USERS);
  assert.doesNotMatch(page.text, USERS);
  for (const [user, jobs] of Object.entries({ alice: 100, bob: 13, carol: 28 })) {
    assert.equal(page.sum('hpc_pending_jobs', { user: hashOf(user) }), jobs, user);
  }
  const seriesOf = ({ samples }) => samples.filter(({ name }) => name.startsWith('hpc_')).length;
  assert.equal(seriesOf(page), seriesOf(plain));
  for (const label of ['user', 'users', 'account', 'parent']) {
    const values = ({ samples }) => new Set(samples.map(({ labels }) => labels[label]).filter(Boolean));
    const expected = [...values(plain)].map((list) => list.split(',').map(hashOf).join(','));
    assert.notEqual(expected.length, 0, label);
    assert.deepEqual(values(page), new Set(expected), label);
  }
});

test('(other) is not hashed', async (t) => {
  const page = await pageWith(hashing(t, ['user']), '--metrics.max-owners=1');
  assert.ok(page.sum('hpc_workload_jobs', { user: '(other)' }) > 0);
  assert.equal(page.sum('hpc_workload_jobs', { state: 'pending' }), 141);
});

test('dropped names appear nowhere, and totals stay', async (t) => {
  const page = await pageWith(configFlag(t, { drop: ['user', 'account', 'name'] }));
  assert.doesNotMatch(page.text, USERS);
  assert.doesNotMatch(page.text, /[{,](users?|accounts?|parent|name)="[^"]/);
  assert.equal(page.sum('hpc_workload_jobs', { state: 'pending' }), 141);
});

test('the key file reads the same from Windows, and a doubtful one is refused', async (t) => {
  const page = await pageWith(hashing(t, ['user'], `\uFEFF${KEY} \r\n\r\n`));
  assert.equal(page.sum('hpc_pending_jobs', { user: hashOf('bob') }), 13);
  const bad = ['', 'short', `# the key\n${KEY}`, Buffer.from(`\uFEFF${KEY}`, 'utf16le')];
  for (const flag of [...bad.map((key) => hashing(t, ['user'], key)), configFlag(t, { hash: ['user'] })]) {
    const { status, stderr } = await runBatchsight(['once', replayFlag, flag]);
    assert.equal(status, 2);
    assert.match(stderr, /batchsight.yml:\d: labels.hash.*(only the key|needs hash_key_file)/);
    assert.ok(!stderr.includes(KEY));
  }
});

test("a scheduler's complaint about a user reaches no route and no log, but does reach check", async (t) => {
  const { bin, env } = await simulatedCluster(t);
  const commands = standIns(t, { squeue: 'echo "invalid user: alice" >&2; exit 1' });
  const options = { env: { ...env, PATH: `${commands.bin}:${bin}` } };
  for (const flag of [hashing(t, ['user']), configFlag(t, { drop: ['user'] })]) {
    const { url, log } = await startBatchsight(t, ['serve', flag, '--log.level=debug'], options);
    await waitFor('the failure', () => log().includes('source jobs failed: details are hidden'));
    const status = await get(`${url}/`);
    assert.match(status, /details are hidden/);
    assert.doesNotMatch(status + log(), /alice/);
    assert.match((await runBatchsight(['check', flag], options)).stdout, /invalid user: alice/);
  }
});

test('both roles run unprivileged', async (t) => {
  if (process.getuid() !== 0) return skipWithout(t, 'root, to become another user');
  const NOBODY = 65534;
  // The build directory may be closed to other users.
  const dir = tempDir(t);
  fs.chownSync(dir, NOBODY, NOBODY);
  for (const name of ['batchsight', 'batchsight-sim']) fs.copyFileSync(built(name), path.join(dir, name));
  const env = isolated({ PATH: path.join(dir, 'sim/bin'), SLURM_CONF: path.join(dir, 'sim/slurm.conf') });
  const options = { uid: NOBODY, gid: NOBODY, cwd: dir, env };
  await output(path.join(dir, 'batchsight-sim'), ['install', path.join(dir, 'sim')], options);

  for (const [role, source] of [['serve', 'jobs'], ['node', 'host']]) {
    const { url, pid } = await startServer(t, path.join(dir, 'batchsight'), [role], options);
    const page = parseMetrics(await get(`${url}/metrics`));
    assert.equal(page.value('batchsight_source_up', { source }), 1);
    assert.match(fs.readFileSync(`/proc/${pid}/status`, 'utf8'), /^Uid:\t65534\t65534\t.*^CapEff:\t0+$/ms);
  }
});
