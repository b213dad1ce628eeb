import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { startBatchsight } from './support/batchsight.mjs';
import { tempFile } from './support/files.mjs';
import { eventually, waitFor } from './support/lifetime.mjs';
import { replayFlag } from './support/paths.mjs';

const RELOADED = 'batchsight_config_last_reload_successful';

test('SIGHUP reloads the file without a poll, and a bad one leaves the old in force', async (t) => {
  const file = tempFile(t, 'batchsight.yml', 'host_groups: {old: node1}\n');
  const args = ['serve', replayFlag, `--config.file=${file}`, '--poll.interval=1h'];
  const { pid, scrape, log, stop } = await startBatchsight(t, args, { readyPath: '/-/ready' });
  const reload = (text, assertions) => {
    fs.writeFileSync(file, text);
    process.kill(pid, 'SIGHUP');
    return eventually('the reload', async () => assertions(await scrape()));
  };
  const overruns = (page) => page.select('hpc_job_exception', { exception: 'overrun' }).length;
  const isOriginal = (page) => {
    assert.equal(page.sum('hpc_pending_jobs', { user: 'bob' }), 13);
    assert.equal(overruns(page), 0);
    assert.equal(page.value(RELOADED), 1);
  };
  const isChanged = (page) => {
    assert.match(page.text, /group="fresh"/);
    assert.doesNotMatch(page.text, /group="old"|bob/);
    assert.equal(overruns(page), 11);
  };
  isOriginal(await scrape());
  assert.match((await scrape()).text, /group="old"/);

  await reload('host_groups: {fresh: node1}\nlabels: {drop: user}\nexceptions: {overrun: {after: 1s}}\n', isChanged);
  await reload('host_groups: {old: node1}\nlabels: {drop: usr}\n', (page) => {
    assert.equal(page.value(RELOADED), 0);
    isChanged(page);
  });
  await eventually('the error', () => assert.match(log(), /stays in force: .*batchsight.yml:2: labels.drop/));
  assert.doesNotMatch(log(), /restart/);

  await reload('sources: {jobs: {interval: 1s}}\n', isOriginal);
  await eventually('the warning', () => assert.match(log(), /level=warn .*the change to sources takes effect only at a restart/));
  assert.equal((await scrape()).value('batchsight_source_polls_total', { source: 'jobs' }), 1);
  assert.equal((await stop()).status, 0);
});

test('SIGHUP stops neither role, with or without nohup', async (t) => {
  for (const role of [['serve', replayFlag], ['node']]) {
    for (const wrapper of [['/usr/bin/env', '--default-signal=HUP'], ['/usr/bin/nohup']]) {
      const { pid, scrape, stop } = await startBatchsight(t, [...role, '--poll.interval=200ms'], { wrapper });
      const polls = async () => (await scrape()).sum('batchsight_source_polls_total');
      process.kill(pid, 'SIGHUP');
      const before = await polls();
      await waitFor('more polls', async () => (await polls()) > before + 10);
      assert.equal((await scrape()).value(RELOADED), undefined);
      assert.equal((await stop()).status, 0);
    }
  }
});

test("the process's own figures agree with the kernel's", async (t) => {
  for (const role of [['serve', replayFlag], ['node']]) {
    const { pid, scrape } = await startBatchsight(t, [...role, '--poll.interval=100ms']);
    await eventually('agreement', async () => {
      const page = await scrape();
      const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ').slice(13, 15);
      const resident = 1024 * /VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
      assert.ok(Math.abs(page.value('process_cpu_seconds_total') / (user / 100 + system / 100) - 1) < 0.3);
      assert.ok(Math.abs(page.value('process_resident_memory_bytes') / resident - 1) < 0.3);
    });
  }
});
