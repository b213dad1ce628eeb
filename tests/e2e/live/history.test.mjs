// What the exporter remembers of a real Slurm's cloud nodes and waiting jobs, across its restarts.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { tempDir } from '../support/files.mjs';
import { eventually, waitFor } from '../support/lifetime.mjs';
import { get } from '../support/processes.mjs';
import { startSlurm } from '../support/slurm.mjs';

const EVENTS = { start_requested: 2, ready: 1, start_failed: 1, stop_requested: 1, stopped: 1, lost: 0 };

test('cloud nodes and pending history', async (t) => {
  const slurm = await startSlurm(t);
  if (!slurm) return;
  const flags = [`--storage.path=${tempDir(t)}`, '--poll.interval=500ms'];
  const config = { autoscaler: { classes: { spot: { nodes: 'cloud.*', hourly_price: 3600 } } } };
  let exporter = await slurm.serve(t, flags, { config });
  const restart = async () => {
    await exporter.stop('SIGKILL');
    exporter = await slurm.serve(t, flags, { config });
  };
  const api = async (path) => JSON.parse(await get(`${exporter.url}/api/v1/${path}`));
  const eventsOf = async (node) => (await api('autoscaler/events')).events.filter((each) => each.node === node).reverse();
  const hasHad = (node, event) => waitFor(`${node} ${event}`, async () => (await eventsOf(node)).some((each) => each.event === event));
  await eventually('the first listing', async () => assert.equal((await exporter.scrape()).sum('hpc_autoscaler_events_total'), 0));

  const held = await slurm.submit('carol', '-H --begin=now+1day --wrap true');
  const orphan = await slurm.submit('bob', `-d afterok:${await slurm.submit('bob', '--wrap false')} --wrap true`);
  await slurm.submit('alice', "-p cloud -w cloud1 --wrap 'sleep 3'");
  await slurm.submit('alice', '-p cloud -w cloud3 --no-requeue --wrap true');
  await hasHad('cloud3', 'start_requested');
  await restart();
  await hasHad('cloud1', 'ready');
  await slurm.shell(`scontrol release ${held}`);
  await restart();
  await hasHad('cloud3', 'start_failed');
  await hasHad('cloud1', 'stopped');
  await restart();

  await t.test('each event counts once', () =>
    eventually('the counters', async () => {
      const names = async (node) => (await eventsOf(node)).map(({ event }) => event);
      assert.deepEqual(await names('cloud1'), ['start_requested', 'ready', 'stop_requested', 'stopped']);
      assert.deepEqual(await names('cloud3'), ['start_requested', 'start_failed']);
      assert.match((await eventsOf('cloud3')).at(-1).reason, /ResumeTimeout/);
      const { value } = await exporter.scrape();
      for (const [event, count] of Object.entries(EVENTS)) {
        assert.equal(value('hpc_autoscaler_events_total', { event, node_class: 'spot' }), count, event);
      }
      // The lab powers a node down after 20 idle seconds.
      assert.ok(value('hpc_autoscaler_cost_total', { activity: 'idle' }) >= 15);
    }));

  await t.test('a dependency that can never be met is an exception', () =>
    eventually('the exception', async () => {
      assert.equal((await exporter.scrape()).value('hpc_job_exception', { job_id: orphan, exception: 'dependency' }), 1);
    }));

  await t.test('the time under each reason adds up to the wait', async () => {
    const job = await api(`jobs/${held}`);
    const seen = job.reasons.filter(({ reason_class }) => reason_class !== 'other');
    assert.deepEqual(seen.map(({ reason }) => reason), ['JobHeldUser', 'BeginTime']);
    const total = job.reasons.reduce((sum, { seconds }) => sum + seconds, 0);
    assert.ok(Math.abs(total - (job.last_seen - job.first_seen)) < 0.01, JSON.stringify(job));
    assert.ok(job.first_seen - job.submit_time < 20);
  });
});
