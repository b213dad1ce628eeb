// A real slurmrestd, and Slurm's commands on the same cluster.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { shellQuote, tempFile } from '../support/files.mjs';
import { eventually } from '../support/lifetime.mjs';
import { parseMetrics } from '../support/metrics.mjs';
import { built } from '../support/paths.mjs';
import { startSlurm } from '../support/slurm.mjs';
import { submitWorkload } from './slurm-workload.mjs';

const COMPARED = /^hpc_(workload|pending|job|array|node|queue|capacity|license|reservation)_/;
const LEFT_OUT = [
  // These move between two polls.
  /wait|oldest|run_time|allocated_seconds|state_seconds|state_since|reason_seconds|_load1|free|priority|expected_start/,
  // v0.0.38 lacks these.
  /withheld|exit_code/,
  // sacct cuts CPU time to milliseconds.
  /cpu_used|cpu_efficiency/,
];
const isLeftOut = (line) => LEFT_OUT.some((pattern) => pattern.test(line.split('{')[0]));

const steady = (page) =>
  page.text.split('\n').filter((line) => COMPARED.test(line) && !isLeftOut(line)).sort();

test('slurmrestd, live', async (t) => {
  const slurm = await startSlurm(t);
  if (!slurm) return;
  await slurm.shell('scontrol create ReservationName=upkeep StartTime=2037-01-01 Duration=60 Nodes=cloud1 Users=root');
  await submitWorkload(slurm);
  const token = tempFile(t, 'token', await slurm.shell('scontrol token'));
  const rest = `--slurm.rest.url=http://127.0.0.1:6820 --slurm.rest.user=root --slurm.rest.token-file=${token}`;
  const once = async (flags) => parseMetrics(await slurm.shell(`${shellQuote(built('batchsight'))} once ${flags}`));

  await t.test('finds what was submitted', async () => {
    const page = await once(rest);
    assert.equal(page.sum('hpc_workload_jobs', { cluster: 'lab', state: 'running' }), 13);
    assert.equal(page.sum('hpc_workload_jobs', { state: 'pending' }), 139);
    assert.equal(page.sum('hpc_workload_gpus', { state: 'running' }), 3);
    assert.equal(page.sum('batchsight_records_skipped_total'), 0);
  });
  await t.test('agrees with the commands', () =>
    eventually('the same page', async () => assert.deepEqual(steady(await once(rest)), steady(await once('')))),
  );
  await t.test('a bad token fails the poll', async () => {
    fs.writeFileSync(token, 'no-token');
    await assert.rejects(once(rest), /the token is bad/);
  });
});
