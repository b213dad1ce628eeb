import assert from 'node:assert/strict';
import crypto from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { runBatchsight, simulatedCluster, startBatchsight } from './support/batchsight.mjs';
import { standIns, tempDir, tempFile } from './support/files.mjs';
import { waitFor } from './support/lifetime.mjs';
import { parseMetrics } from './support/metrics.mjs';
import { get } from './support/processes.mjs';

const TOOLS = { du: 'exec du "$@"', find: 'exec find "$@"' };

async function withTools(t, scripts) {
  const { bin, env } = await simulatedCluster(t, ['--nodes', '1']);
  return { ...env, PATH: `${standIns(t, { ...TOOLS, ...scripts }).bin}:${bin}` };
}

async function once(t, disk, scripts = {}, args = []) {
  const config = `--config.file=${tempFile(t, 'c.yml', { disk })}`;
  const result = await runBatchsight(['once', config, ...args], { env: await withTools(t, scripts) });
  return { ...result, page: parseMetrics(result.stdout) };
}

function directories(t, ...names) {
  const top = tempDir(t);
  for (const name of names) fs.mkdirSync(path.join(top, name));
  return top;
}

test('du gives the bytes and inodes of each subdirectory, whatever its name', async (t) => {
  const odd = 'tab\there\nand "more"';
  const top = directories(t, 'physics', odd);
  for (const name of ['a', 'b', 'c']) fs.writeFileSync(path.join(top, 'physics', name), crypto.randomBytes(1 << 20));
  const { status, page } = await once(t, { shared: { type: 'du', path: `${top}/`, by: 'group' } });
  assert.equal(status, 0);
  const bytes = page.value('hpc_disk_used_bytes', { filesystem: 'shared', kind: 'group', group: 'physics' });
  assert.ok(bytes >= 3 << 20 && bytes < 4 << 20, String(bytes));
  assert.equal(page.value('hpc_disk_used_inodes', { group: 'physics' }), 4);
  assert.equal(page.value('hpc_disk_used_inodes', { group: odd.replace('\t', '\uFFFD') }), 1);
  assert.equal(page.sum('hpc_disk_hard_limit_bytes'), undefined);
});

test('du may lose a file, but a directory that it cannot read fails the poll and is not named', async (t) => {
  const disk = { shared: { type: 'du', path: directories(t, 'physics'), by: 'group' } };
  const complaining = (cause) => ({ du: `echo "du: cannot access 'secret-plan': ${cause}" >&2; du "$@"; exit 1` });
  assert.equal((await once(t, disk, complaining('No such file or directory'))).status, 0);
  const { status, stderr, page } = await once(t, disk, complaining('Permission denied'));
  assert.equal(status, 1);
  assert.match(stderr, /disk:shared failed: du could not read all of .*Permission denied/);
  assert.doesNotMatch(stderr, /secret-plan/);
  assert.equal(page.sum('hpc_disk_used_bytes'), undefined);
});

test('Lustre is asked for each owner, and an unknown one costs no other', async (t) => {
  const lfs = `[ "$3" != gone ] || { echo "lfs: invalid user 'gone'" >&2; exit 1; }
    printf 'Disk quotas for usr %s (uid 1):\\nFilesystem kbytes quota limit grace files quota limit grace\\n' "$3"
    echo "$4 12* 10 20 6d 3 0 9 -"`;
  const users = ['ann', directories(t, 'ann', 'ben', 'gone', '--help')];
  const { page } = await once(t, { scratch: { type: 'lustre', path: '/scratch', users } }, { lfs });
  assert.deepEqual(page.select('hpc_disk_used_bytes').map(({ labels, value }) => [labels.user, value]), [['ann', 12288], ['ben', 12288]]);
  assert.equal(page.value('hpc_disk_soft_limit_bytes', { user: 'ben' }), 10240);
  assert.equal(page.value('batchsight_records_skipped_total', { source: 'disk:scratch' }), 1);
});

test('past the owner budget the smallest fold, but not one near its limit', async (t) => {
  const rows = ['#0 -- 500 0 0 0 1 0 0 0', 'full -- 9 10 20 0 1 0 0 0', 'a -- 20 900 900 0 1 0 0 0', 'b -- 30 0 0 0 1 0 0 0'];
  const repquota = `printf '%s\\n' '*** Report for user quotas on device /dev/a' ------- ${rows.map((row) => `'${row}'`).join(' ')}`;
  const { page } = await once(t, { home: { type: 'repquota', path: '/home', by: 'user' } }, { repquota }, ['--metrics.max-owners=2']);
  const kibibytes = Object.fromEntries(page.select('hpc_disk_used_bytes').map(({ labels, value }) => [labels.user, value / 1024]));
  assert.deepEqual(kibibytes, { full: 9, root: 500, '(other)': 50 });
  assert.equal(page.value('hpc_disk_hard_limit_bytes', { user: '(other)' }), undefined);
});

test('a long walk delays neither readiness nor the other sources', async (t) => {
  const config = { disk: { shared: { type: 'du', path: '/projects', by: 'project' } } };
  const env = await withTools(t, { du: 'sleep 600' });
  const { url, scrape, stop } = await startBatchsight(t, ['serve'], { env, config });
  await waitFor('readiness', () => get(`${url}/-/ready`));
  assert.equal((await scrape()).value('batchsight_source_up', { source: 'disk:shared' }), undefined);
  await stop();
});

test('mistakes under disk are named', async (t) => {
  for (const [entry, message] of [
    [{ type: 'zfs', path: '/a' }, /disk\.x\.type: expected one of/],
    [{ type: 'du', path: '/a' }, /whose each subdirectory is/],
    [{ type: 'repquota', path: '--all' }, /absolute path/],
    [{ type: 'lustre', path: '/a' }, /list users, groups or projects/],
    [{ type: 'gpfs', sudo: 'perhaps' }, /true or false/],
  ]) {
    assert.match((await once(t, { x: entry })).stderr, message);
  }
});
