// A sleeping job pages and a busy one does not, through a real Prometheus and Alertmanager.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { startBatchsight } from '../support/batchsight.mjs';
import { startGridEngine } from '../support/gridengine.mjs';
import { skipWithout, waitFor } from '../support/lifetime.mjs';
import { nodeDiscovery, startAlertmanager, startPrometheus, startWebhook } from '../support/monitoring.mjs';
import { startSlurm } from '../support/slurm.mjs';

const SPIN = 'while :; do :; done';
const config = { exceptions: { idle: { window: '15s' }, critical: { cpus: 1 } } };

async function onlyTheSleeperPages(t, exporter, { sleeper, spinner }, scrapeConfigs = []) {
  const webhook = await startWebhook(t);
  const alertmanager = await startAlertmanager(t, { webhook });
  const prometheus = await startPrometheus(t, { targets: [exporter], alertmanager, scrapeConfigs });
  const pages = () => webhook.alerts.filter((alert) => alert.labels.alertname === 'HpcJobIdle');
  const page = await waitFor('the page', () => pages().find((alert) => alert.receiver === 'pager'));
  assert.match(page.annotations.description, new RegExp(`^Job ${sleeper} of alice `));
  await waitFor('the busy job to be judged', async () => (await prometheus.value(`hpc:job_recent_cpu_ratio{job_id="${spinner}"}`)) > 0.1);
  assert.deepEqual(new Set(pages().map((alert) => alert.labels.job_id)), new Set([sleeper]));
}

test('on Slurm', async (t) => {
  const slurm = await startSlurm(t);
  if (!slurm) return;
  const array = await slurm.submit('alice', "-a 3 --wrap 'sleep 3000'");
  const jobs = { sleeper: `${array}_3`, spinner: await slurm.submit('bob', `--wrap '${SPIN}'`) };

  await t.test('without the node role, by sstat', async (t) => {
    const exporter = await slurm.serve(t, ['--poll.interval=1s'], { config });
    await onlyTheSleeperPages(t, exporter, jobs);
  });

  await t.test('with the node role alone', async (t) => {
    if (!fs.existsSync(path.join(slurm.dir, 'cgroups'))) return skipWithout(t, 'cgroup v1');
    const sysfs = `/proc/${slurm.read('pid').split(' ')[0]}/root/sys`;
    const node = await startBatchsight(t, ['node', `--path.sysfs=${sysfs}`, '--poll.interval=500ms']);
    const flags = ['--poll.interval=1s', '--no-collector.usage', `--sd.node-port=${node.address.split(':')[1]}`];
    const exporter = await slurm.serve(t, flags, { config });
    await onlyTheSleeperPages(t, exporter, jobs, [nodeDiscovery(exporter)]);
    assert.deepEqual((await exporter.scrape()).select('hpc_job_exception', { exception: 'idle' }), []);
  });
});

test('on Grid Engine', async (t) => {
  const cluster = await startGridEngine(t);
  if (!cluster) return;
  await cluster.shell(`echo '${SPIN}' >spin`);
  const sleeper = await cluster.submit('alice', '-q all.q sleep 3000');
  const spinner = await cluster.submit('bob', '-cwd -o /dev/null -j y -q all.q sh spin');
  await onlyTheSleeperPages(t, await cluster.serve(t, ['--poll.interval=1s'], { config }), { sleeper, spinner });
});
