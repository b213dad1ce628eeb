// The ledger across restarts, crashes and bad disks.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import zlib from 'node:zlib';
import { DAY, HOUR, accountingFlags, assertNear, jsonReport, printed, readOnce, sql, torqueRecord, torqueRecords } from './support/accounting.mjs';
import { isolated, runBatchsight, simulatedCluster, startBatchsight } from './support/batchsight.mjs';
import { tempDir, tempFile } from './support/files.mjs';
import { eventually, waitFor } from './support/lifetime.mjs';
import { built, root } from './support/paths.mjs';
import { freeAddress, get, start } from './support/processes.mjs';

const END = 1_790_000_000;
const someJobs = (count) => Array.from({ length: count }, (_, index) => ({ end: END + index }));

function ledgerOver(t, jobs) {
  const dir = tempDir(t);
  const log = tempFile(t, 'log', torqueRecords(jobs));
  return { dir, log, file: path.join(dir, 'ledger.db'), flags: [...accountingFlags(log), `--storage.path=${dir}`] };
}

function seededRandom(seed) {
  return () => (seed = (seed * 48271) % 2147483647) / 2147483647;
}

test('SIGKILL at random moments, while the log grows and rotates, loses and doubles nothing', async (t) => {
  const random = seededRandom(1);
  const { log, flags } = ledgerOver(t, []);
  const rotations = [
    (old) => fs.renameSync(log, old),
    (old) => fs.copyFileSync(log, old),
    (old) => fs.writeFileSync(`${old}.gz`, zlib.gzipSync(fs.readFileSync(log))),
  ];
  let [jobs, cpu, rotated, isKilling] = [0, 0, 0, true];
  const write = async () => {
    while (isKilling) {
      let text = '';
      for (let i = 0; i < 40; i++) {
        cpu += ++jobs % 977;
        text += torqueRecord({ id: jobs, end: END + jobs, cpu: jobs % 977, user: `user${jobs % 7}` });
      }
      const cut = Math.floor(random() * text.length);
      fs.appendFileSync(log, text.slice(0, cut));
      await sleep(10);
      fs.appendFileSync(log, text.slice(cut));
      if (jobs % 600 !== 0) continue;
      rotations[++rotated % rotations.length](`${log}.${rotated}`);
      fs.writeFileSync(log, '');
    }
  };
  const writing = write();
  for (let round = 0; round < 30; round++) {
    const address = await freeAddress();
    const args = ['serve', ...flags, '--poll.interval=10ms', `--web.listen-address=${address}`];
    const exporter = start(t, built('batchsight'), args, { env: isolated() });
    // Under a sanitizer, the start alone can outlast the sleep.
    if (round % 10 === 0) await waitFor('the first poll', () => get(`http://${address}/-/ready`));
    await sleep(random() * 400);
    assert.equal((await exporter.stop('SIGKILL')).signal, 'SIGKILL', exporter.log());
  }
  isKilling = false;
  await writing;

  assert.ok(rotated >= rotations.length);
  assert.ok((await jsonReport([flags.at(-1)])).total.jobs > 0, 'the killed processes had stored nothing');
  const page = await readOnce(flags);
  assert.deepEqual([page.sum('hpc_finished_jobs_total'), page.sum('hpc_finished_cpu_used_seconds_total')], [jobs, cpu]);
  assert.equal((await jsonReport([flags.at(-1)])).total.cpu_used_seconds, cpu);
});

// Each was filled from this file, whose table came with it.
const FIXTURE_LOG = path.join(root, 'tests/fixtures/torque-6.1.3/accounting/20261225');

function unpackedLedger(t, format) {
  const dir = tempDir(t);
  const stored = fs.readFileSync(path.join(root, `tests/fixtures/ledgers/format-${format}.db.gz`));
  fs.writeFileSync(path.join(dir, 'ledger.db'), zlib.gunzipSync(stored));
  return dir;
}

for (const format of [1, 2, 3]) {
  test(`a ledger of format ${format} opens whole, and counts on`, async (t) => {
    const dir = unpackedLedger(t, format);
    const storage = `--storage.path=${dir}`;
    const { total } = await jsonReport([storage]);
    assert.deepEqual([total.jobs, total.cpu_used_seconds, total.cpu_allocated_seconds], [11, 29, 344]);
    assert.match(await printed(['backfill', storage, '--cluster=lab']), /^hpc_finished_jobs_total\{cluster="lab"/m);
    assert.match(await printed(['ledger', 'verify', storage, `--accounting.path=${FIXTURE_LOG}`]), /no difference/);
    assert.equal(await sql(dir, 'PRAGMA user_version'), String(format), 'reading changed the format');

    const log = tempFile(t, 'log', fs.readFileSync(FIXTURE_LOG, 'utf8') + torqueRecord({ id: 99, end: END, cpu: 100 }));
    const { sum } = await readOnce([...accountingFlags(log), storage]);
    assert.deepEqual([sum('hpc_finished_jobs_total'), sum('hpc_finished_cpu_used_seconds_total')], [12, 129]);
    assert.equal(await sql(dir, 'PRAGMA user_version'), '3');
  });
}

test('a ledger of format 2 has its rates', async (t) => {
  const { total, rates, cluster } = await jsonReport([`--storage.path=${unpackedLedger(t, 2)}`]);
  assert.deepEqual([rates, cluster], ['ledger', 'lab']);
  assertNear(total.cost, 344); // It was filled at one unit of money for a CPU-second.
});

test('a ledger of format 3 has its energy factors', async (t) => {
  const { energy } = await jsonReport([`--storage.path=${unpackedLedger(t, 3)}`]);
  assert.deepEqual([energy.pue, energy.grams_per_kwh], [1.3, 180]);
});

test('what format 1 had lost is mended after the migration', async (t) => {
  const dir = unpackedLedger(t, 1);
  await sql(dir, "DELETE FROM finished_jobs WHERE id = '3'; UPDATE finished_jobs SET cpu_seconds = NULL");
  await readOnce([...accountingFlags(FIXTURE_LOG), `--storage.path=${dir}`]);
  const { total } = await jsonReport([`--storage.path=${dir}`]);
  assert.deepEqual([total.jobs, total.cpu_used_seconds], [11, 29]);
});

test('a counter that an overflow had frozen in format 1 moves again', async (t) => {
  const dir = unpackedLedger(t, 1);
  const overflow = '1.8446744073709552e+19';
  await sql(dir, `UPDATE finished_jobs SET cpu_seconds = ${overflow} WHERE id = '3';
    UPDATE counters SET cells = '${overflow}' || substr(cells, instr(cells, ' '))
    WHERE kind = 'finished' AND owner = (SELECT owner FROM finished_jobs WHERE id = '3')`);
  const { sum } = await readOnce([...accountingFlags(FIXTURE_LOG), `--storage.path=${dir}`]);
  assert.ok(sum('hpc_finished_cpu_used_seconds_total') <= 29);
});

test('format 1 is whole, wherever its migration is killed', async (t) => {
  for (const kib of [16, 32, 40, 48, 56, 64, 96]) {
    const dir = unpackedLedger(t, 1);
    const flags = [...accountingFlags(FIXTURE_LOG), `--storage.path=${dir}`];
    // The process dies of SIGXFSZ as SQLite's log reaches that size.
    const wrapper = ['/bin/bash', '-c', `ulimit -c 0 -f ${kib}; exec "$@"`, 'bash'];
    const { signal } = await runBatchsight(['once', ...flags], { wrapper });
    if (kib <= 32) assert.equal(signal, 'SIGXFSZ');
    const { sum } = await readOnce(flags);
    assert.deepEqual([sum('hpc_finished_jobs_total'), sum('hpc_finished_cpu_used_seconds_total')], [11, 29]);
  }
});

test("another cluster's ledger is refused until it is renamed on purpose", async (t) => {
  const { flags, dir } = ledgerOver(t, someJobs(1));
  await readOnce(flags);
  const asOther = flags.map((flag) => flag.replace('=lab', '=b'));
  for (const args of [['once', ...asOther], ['check', ...asOther], ['report', '--cluster=b', flags.at(-1)]]) {
    const { status, stdout, stderr } = await runBatchsight(args);
    assert.equal(status, 1);
    assert.match(stdout + stderr, /cluster lab, not of b.*batchsight ledger rename b/);
    assert.doesNotMatch(stdout, /hpc_finished/);
  }
  await printed(['ledger', 'rename', 'b', `--storage.path=${dir}`]);
  assert.equal((await readOnce(asOther)).sum('hpc_finished_jobs_total', { cluster: 'b' }), 1);
});

test("a newer format, or another scheduler's ledger, is refused and left as it is", async (t) => {
  const { flags, file, dir, log } = ledgerOver(t, someJobs(1));
  await readOnce(flags);
  const other = await runBatchsight(['once', ...accountingFlags(log, 'pbs'), `--storage.path=${dir}`]);
  assert.match(other.stderr, /holds the jobs of torque, not of pbs/);

  const bytes = fs.readFileSync(file);
  bytes.writeUInt32BE(99, 60); // SQLite's user_version.
  fs.writeFileSync(file, bytes);
  const { status, stderr } = await runBatchsight(['once', ...flags]);
  assert.equal(status, 1);
  assert.match(stderr, /newer format 99.*upgrade batchsight/);
  assert.deepEqual(fs.readFileSync(file), bytes);
});

test('a damaged ledger is kept aside, never overwritten, and a new one is filled', async (t) => {
  const { flags, file } = ledgerOver(t, someJobs(3));
  const damage = ['first', 'second'].map((word) => word.repeat(2000));
  for (const text of damage) {
    fs.writeFileSync(file, text);
    assert.equal((await readOnce(flags)).sum('hpc_finished_jobs_total'), 3);
  }
  assert.deepEqual([1, 2].map((number) => fs.readFileSync(`${file}.damaged-${number}`, 'utf8')), damage);
});

test('a second process is told so, shows live metrics, and takes over when the first ends', async (t) => {
  const { env } = await simulatedCluster(t);
  const args = ['serve', `--storage.path=${tempDir(t)}`, '--poll.interval=100ms', '--accounting.history=1h'];
  const accountingIs = (exporter, up) =>
    eventually(`accounting to be ${up}`, async () => {
      const page = await exporter.scrape();
      assert.equal(page.value('batchsight_source_up', { source: 'accounting' }), up);
      assert.ok(page.sum('hpc_workload_jobs') > 0);
      assert.equal(page.sum('hpc_finished_jobs_total') > 0, up === 1);
    });
  const first = await startBatchsight(t, args, { env });
  await accountingIs(first, 1);
  const second = await startBatchsight(t, args, { env });
  await accountingIs(second, 0);
  await eventually('the cause', () => assert.match(second.log(), /in use by another batchsight process/));
  await first.stop();
  await accountingIs(second, 1);
});

test('a full disk is named, and nothing is lost once there is room', async (t) => {
  const { flags } = ledgerOver(t, someJobs(20_000));
  const wrapper = ['/bin/sh', '-c', 'trap "" XFSZ; ulimit -f 800; exec "$@"', 'sh'];
  const { status, stderr } = await runBatchsight(['once', ...flags], { wrapper });
  assert.equal(status, 1);
  assert.match(stderr, /the disk may be full/);
  assert.equal((await readOnce(flags)).sum('hpc_finished_jobs_total'), 20_000);
});

test('a storage path that cannot be written is named', async (t) => {
  const { log } = ledgerOver(t, someJobs(1));
  for (const command of ['once', 'check']) {
    const { status, stdout, stderr } = await runBatchsight([command, ...accountingFlags(log), `--storage.path=${log}/x`]);
    assert.equal(status, 1);
    assert.match(stdout + stderr, /cannot (create its directory|write the ledger)/);
  }
});

test('the retention deletes records, and the counters neither fall nor count them again', async (t) => {
  const { flags, log, dir } = ledgerOver(t, [{ end: END - 40 * DAY }, { end: END - HOUR }, { end: END }]);
  await readOnce([...flags, '--storage.retention=30d']);
  assert.equal((await jsonReport([`--storage.path=${dir}`])).total.jobs, 2);
  fs.appendFileSync(log, fs.readFileSync(log));
  assert.equal((await readOnce([...flags, '--storage.retention=30d'])).sum('hpc_finished_jobs_total'), 3);
});
