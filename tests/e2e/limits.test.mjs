// Input past the limits of docs/configuration.md is refused, and never becomes a figure.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { accountingFlags, now, readOnce, torqueRecord } from './support/accounting.mjs';
import { runBatchsight, simulatedCluster } from './support/batchsight.mjs';
import { shellQuote, standIns, tempDir, tempFile } from './support/files.mjs';
import { skipWithout } from './support/lifetime.mjs';
import { parseMetrics } from './support/metrics.mjs';
import { run } from './support/processes.mjs';
import { printOpenServer } from './support/replies.mjs';

const nested = (opening, closing) => opening.repeat(300_000) + closing.repeat(300_000);
const LISTINGS = {
  pbs: ['qstat', `{"Jobs":{"1.head":{"job_state":"R","deep":${nested('[', ']')}}}}\n`],
  lsf: ['bjobs', `{"COMMAND":"bjobs","RECORDS":[{"JOBID":"1","STAT":"RUN","DEEP":${nested('[', ']')}}]}\n`],
  torque: ['qstat', `<Data><Job>${nested('<a>', '</a>')}</Job></Data>\n`],
  gridengine: [
    'qstat',
    `<job_info><job_info><job_list state="pending">${nested('<a>', '</a>')}</job_list></job_info></job_info>\n`,
  ],
  slurm: ['squeue', `${'x'.repeat(20e6)}\n`],
};

for (const [scheduler, [program, listing]] of Object.entries(LISTINGS)) {
  test(`a listing of ${scheduler} that is absurdly deep or long fails its poll`, async (t) => {
    const server = printOpenServer(`${scheduler}-busy`);
    const script = `case $1 in -B) ${server} ;; *) exec cat ${shellQuote(tempFile(t, 'listing', listing))} ;; esac`;
    const { bin, calls } = standIns(t, { [program]: script, pbsnodes: 'exit 1' });
    const { status, stdout, stderr } = await runBatchsight(['once', `--scheduler=${scheduler}`, '--cluster=lab'], {
      env: { PATH: bin },
    });
    assert.ok(calls(program).some((call) => !call.startsWith('-B') && !call.startsWith('-Q')));
    assert.equal(status, 1);
    assert.equal(parseMetrics(stdout).value('batchsight_source_up', { source: 'jobs' }), 0);
    assert.doesNotMatch(stdout, /^hpc_workload/m);
    assert.ok(stderr.length < 20_000);
  });
}

test('an accounting line of over 4 MiB is skipped and counted, and those around it are read', async (t) => {
  const [first, long, last] = [{}, { queue: 'q'.repeat(5 << 20) }, {}].map((job, i) =>
    torqueRecord({ id: i + 1, end: now() - 60, ...job }),
  );
  const page = await readOnce(accountingFlags(tempFile(t, 'log', first + long + last)));
  assert.equal(page.sum('hpc_finished_jobs_total'), 2);
  assert.equal(page.value('batchsight_records_skipped_total', { source: 'accounting' }), 1);
});

test('a ledger on a read-only disk is named and left alone, and live metrics go on', async (t) => {
  if ((await run('unshare', ['--mount', 'true'])).status !== 0) return skipWithout(t, 'a mount namespace');
  const { env } = await simulatedCluster(t, ['--nodes=4']);
  const dir = tempDir(t);
  const args = ['once', `--storage.path=${dir}`, '--accounting.history=1d'];
  assert.equal((await runBatchsight(args, { env })).status, 0);
  const before = fs.readFileSync(`${dir}/ledger.db`);

  const wrapper = [
    '/usr/bin/unshare',
    '--mount',
    '/bin/sh',
    '-c',
    '/bin/mount --bind -o ro "$0" "$0" && exec "$@"',
    dir,
  ];
  const { status, stdout, stderr } = await runBatchsight(args, { env, wrapper });
  assert.equal(status, 1);
  assert.match(stderr, /read-only/i);
  const page = parseMetrics(stdout);
  assert.equal(page.value('batchsight_source_up', { source: 'accounting' }), 0);
  assert.equal(page.sum('hpc_capacity_nodes'), 4);
  assert.deepEqual(fs.readFileSync(`${dir}/ledger.db`), before);
});
