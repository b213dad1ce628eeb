// The energy split and blocking waste on a real Slurm, with a made-up meter.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { dashboardNamed } from '../../../grafana/tests/support.mjs';
import { view } from '../../../grafana/tests/viewer.mjs';
import { jsonReport } from '../support/accounting.mjs';
import { isolated } from '../support/batchsight.mjs';
import { tempDir } from '../support/files.mjs';
import { eventually, skipWithout, waitFor } from '../support/lifetime.mjs';
import { startPrometheus } from '../support/monitoring.mjs';
import { writeTree } from '../support/node-files.mjs';
import { built } from '../support/paths.mjs';
import { freeAddress, startServer } from '../support/processes.mjs';
import { startSlurm } from '../support/slurm.mjs';

const KWH = 3.6e6;
const config = {
  energy: { pue: 1.5, grams_per_kwh: 200, price_per_kwh: 0.25, idle: [{ nodes: 'node1', watts: 400 }] },
  exceptions: { idle: { window: '6s' } },
  accounting: { new_series_hold: '1s' },
};

const assertAbout = (actual, expected, what) => assert.ok(Math.abs(actual / expected - 1) < 0.1, `${what}: ${actual}, not ${expected}`);

/** As `nobody`, on the real cgroups, with a meter that always reads 1,000 W. It leaves out the test's own CPU time. */
async function startNodeRole(t) {
  const dir = tempDir(t);
  writeTree(dir, { 'sys/class/hwmon/hwmon0/name': 'power_meter\n', 'sys/class/hwmon/hwmon0/device/power1_average': '1000000000\n' });
  fs.symlinkSync('/sys/fs', path.join(dir, 'sys/fs'));
  fs.copyFileSync(built('batchsight'), path.join(dir, 'batchsight'));
  fs.chmodSync(dir, 0o755);
  const nobody = ['--reuid=65534', '--regid=65534', '--clear-groups'];
  const flags = ['--poll.interval=250ms', `--path.sysfs=${dir}/sys`, '--no-collector.host'];
  const node = await startServer(t, '/usr/bin/setpriv', [...nobody, path.join(dir, 'batchsight'), 'node', ...flags], { env: isolated({}) });
  return { job_name: 'batchsight-node', static_configs: [{ targets: [node.address], labels: { cluster: 'lab', node: 'node1' } }] };
}

// The node has 16 CPUs, so each bears 25 W of the idle power. The other 600 W are the busy job's.
const WATTS = { alice: 4 * 25 + 600, bob: 8 * 25 };
const UNALLOCATED_WATTS = 4 * 25;

async function testSplit({ slurm, prometheus, api, reported }) {
  const jobs = {
    alice: await slurm.submit('alice', "-c 4 --mem=100M --wrap 'yes >/dev/null'"),
    bob: await slurm.submit('bob', "-c 8 --mem=100M --wrap 'sleep 3000'"),
  };
  await waitFor('both to be metered', async () => (await api(jobs.alice)).energy_joules > 2000 && (await api(jobs.bob)).energy_joules > 0);
  const from = Math.ceil(Date.now() / 1000);
  const seconds = 40;
  await sleep(1000 * (seconds + 2));

  const dashboard = await view(prometheus.url, dashboardNamed('energy'), { from, to: from + seconds }, { by: 'user' });
  const watts = (kwh) => (kwh * KWH) / seconds;
  assertAbout(watts(await dashboard.stat('Metered kWh')), 1000, 'metered');
  assertAbout(watts(await dashboard.stat('Unallocated kWh')), UNALLOCATED_WATTS, 'unallocated');
  const rows = await dashboard.table('In the time range, by ${by:text}');
  assert.equal(rows.length, 2);
  for (const row of rows) {
    assertAbout(watts(row.kWh), WATTS[row.User], `${row.User} on the dashboard`);
    assertAbout(row['kg CO2e'], row.kWh * 1.5 * 0.2, 'CO2e');
  }

  await slurm.shell(`scancel ${jobs.alice} ${jobs.bob}`);
  for (const [user, id] of Object.entries(jobs)) {
    const [, run] = await waitFor('accounting', async () => /^CANCELLED.*\|(\d+)$/.exec(await slurm.shell(`sacct -nPX -j ${id} -o State,ElapsedRaw`)));
    await eventually(`the energy of ${user}`, async () => {
      const [job, row] = [await api(id), await reported(user)];
      assert.deepEqual([job.outcome, job.energy_meters, row.jobs], ['cancelled', ['acpi'], 1]);
      assertAbout(job.energy_joules, WATTS[user] * run, 'the API');
      assertAbout(row.energy_joules, WATTS[user] * run, 'the report');
      assertAbout(row.energy_metered_ratio, 1, 'the share metered');
      assertAbout(row.energy_cost, (row.energy_joules / KWH) * 1.5 * 0.25, 'the cost');
    });
  }
}

async function testBlockingWaste({ slurm, exporter, api, reported }) {
  const sleeper = await slurm.submit('carol', "-c 16 --mem=100M --wrap 'sleep 3000'");
  const read = async () => {
    const page = await exporter.scrape();
    return { seconds: page.value('hpc_blocking_waste_cpu_seconds_total', { user: 'carol' }), jobs: page.value('hpc_job_blocked_jobs', { job_id: sleeper }) };
  };
  await waitFor('the verdict', async () => (await api(sleeper)).exceptions?.includes('idle'));
  await sleep(2000);
  assert.deepEqual(await read(), { seconds: 0, jobs: 0 }, 'with an empty queue');

  const waiting = await slurm.submit('alice', "--hold -p gpu,batch -c 3 --mem=100M --wrap 'true'");
  await waitFor('the held job', async () => (await api(waiting)).job_id === waiting);
  await sleep(2000);
  assert.deepEqual(await read(), { seconds: 0, jobs: 0 }, 'with a held job');

  const released = Date.now();
  await slurm.shell(`scontrol release ${waiting}`);
  await waitFor('blocking waste', async () => (await read()).jobs === 1);
  const blocked = Date.now();
  await sleep(8000);
  await slurm.shell(`scontrol hold ${waiting}`);
  const held = Date.now();
  await waitFor('its end', async () => (await read()).jobs === 0);
  // The waiting job could have used 3 of the 16 CPUs.
  const [least, most] = [3 * ((held - blocked) / 1000 - 2), 3 * ((Date.now() - released) / 1000 + 1)];
  await slurm.shell(`scancel ${waiting} ${sleeper}`);
  await eventually('the same everywhere', async () => {
    const [{ seconds }, job, row] = [await read(), await api(sleeper), await reported('carol')];
    assert.ok(seconds > least && seconds < most, `${seconds} is not between ${least} and ${most}`);
    assert.deepEqual([job.outcome, row.jobs], ['cancelled', 1]);
    assertAbout(job.cpu_blocking_seconds, seconds, 'the API');
    assertAbout(row.cpu_blocking_seconds, seconds, 'the report');
  });
}

test('energy and blocking waste on a real Slurm', async (t) => {
  const slurm = await startSlurm(t);
  if (!slurm) return;
  if (!fs.existsSync(path.join(slurm.dir, 'cgroups'))) return skipWithout(t, 'cgroup v1');
  const address = await freeAddress();
  const storage = `--storage.path=${tempDir(t)}`;
  const exporter = await slurm.serve(t, ['--poll.interval=500ms', '--no-collector.usage', `--prometheus.url=http://${address}`, storage], { config });
  const prometheus = await startPrometheus(t, { address, targets: [exporter], scrapeConfigs: [await startNodeRole(t)] });
  await waitFor('an idle node', async () => (await exporter.scrape()).sum('hpc_idle_node_energy_joules_total') > 0);
  const site = {
    slurm,
    exporter,
    prometheus,
    api: async (id) => (await fetch(`${exporter.url}/api/v1/jobs/${id}`)).json(),
    reported: async (name) => (await jsonReport(['--by=user', storage])).rows.find(({ user }) => user === name),
  };
  await t.test('a busy and a sleeping job get their shares of the meter', () => testSplit(site));
  await t.test('a sleeping job blocks only while an eligible job waits', () => testBlockingWaste(site));
});
