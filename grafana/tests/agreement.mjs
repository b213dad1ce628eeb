// Figures that stand side by side agree with each other, with the scheduler and with `batchsight report`.
import assert from 'node:assert/strict';
import { HOUR } from '../../tests/e2e/support/accounting.mjs';
import { built } from '../../tests/e2e/support/paths.mjs';
import { output } from '../../tests/e2e/support/processes.mjs';
import { endedJobs, lastEnded, meteredJoules, near, sum } from './truth.mjs';

const SLURM = { cluster: 'simulated' };
const LSF = { cluster: 'sim-lsf' };
const PERIOD = 'In the time range, by ${by:text}';
const stamp = (time) => new Date(1000 * time).toISOString().slice(0, 19);

async function reportTotal(cluster, from, to) {
  const flags = [cluster.flags.find((flag) => flag.startsWith('--storage.path')), `--from=${stamp(from)}`, `--to=${stamp(to)}`];
  return JSON.parse(await output(built('batchsight'), ['report', ...flags, '--format=json'], { env: { TZ: 'UTC' } })).total;
}

export async function checkAgreement(t, site) {
  const { open, from, to } = site;

  await t.test('hours, efficiency and waste add up, and are those of the report', async () => {
    for (const cluster of [site.slurm, site.lsf]) {
      const page = await open('usage', { cluster: cluster.name }, { from: from + HOUR });
      const [hours, efficiency, wasted] = await Promise.all(['CPU-hours', 'CPU efficiency', 'Wasted CPU-h'].map((title) => page.stat(title)));
      near(wasted, hours * (1 - efficiency), 0.03, `waste on ${cluster.name}`);
      near(sum((await page.table(PERIOD)).map((row) => row['Wasted CPU-h'] ?? 0)), wasted, 1e-6, 'the rows');
      const total = await reportTotal(cluster, from + HOUR, to);
      near(hours, total.cpu_allocated_seconds / HOUR, 0.02, `hours on ${cluster.name}`);
      near(efficiency, total.cpu_efficiency, 0.03, `efficiency on ${cluster.name}`);
      near(wasted, total.cpu_wasted_seconds / HOUR, 0.06, `reported waste on ${cluster.name}`);
    }
  });

  await t.test("the energy adds up to the nodes' meters, and energy and blocking waste are those of the report", async () => {
    // The report spreads a job's energy over its whole run, and the first jobs began before the meters were read.
    const period = { from: to - 4 * HOUR };
    const page = await open('energy', SLURM, period);
    const [metered, jobs, unallocated] = await Promise.all(['Metered kWh', 'Jobs kWh', 'Unallocated kWh'].map((title) => page.stat(title)));
    const joules = await meteredJoules(site, period.from, to);
    near(metered, joules / 3.6e6, 0.03, 'meters');
    near(jobs + unallocated, metered, 0.01, 'the parts');
    near(await page.stat('Jobs kg CO2e'), jobs * 1.3 * 0.21, 0.01, 'CO2e');
    const total = await reportTotal(site.slurm, period.from, to);
    near(jobs, total.energy_joules / 3.6e6, 0.05, 'reported energy');
    near(await page.stat('Share metered'), total.energy_metered_ratio, 0.05, 'share');
    // Blocking waste comes in bursts, so only its total is the same in both.
    const rows = await (await open('usage', SLURM)).table(PERIOD);
    const ever = await reportTotal(site.slurm, from - 240 * HOUR, to);
    near(sum(rows.map((row) => row['Blocking CPU-h'] ?? 0)), ever.cpu_blocking_seconds / HOUR, 0.03, 'blocking');
    for (const row of rows) assert.ok(row['Blocking CPU-h'] <= row['Wasted CPU-h'], row.Group);
    assert.equal(await (await open('energy', LSF)).stat('Metered kWh'), undefined);
  });

  await t.test("the median wait is within a tenth of sacct's", async () => {
    const waits = (await endedJobs(site, from + HOUR, to)).map(({ submit, start }) => start - submit).sort((a, b) => a - b);
    const page = await open('queues', SLURM, { from: from + HOUR });
    near(await page.stat('Median wait'), waits[waits.length >> 1], 0.1, 'median');
  });

  await t.test("LSF's work without a group counts under its project, and its memory has a capacity", async () => {
    const rows = await (await open('usage', LSF)).table(PERIOD);
    assert.ok(rows.length > 2 && rows.some((row) => row.Project) && rows.every((row) => !row.Project !== !row.Group && !/^\(/.test(row.Group)), JSON.stringify(rows));
    const lines = await (await open('overview', LSF)).lines('Memory');
    const [installed, used] = ['installed', 'used'].map((legend) => lines.find((line) => line.legend === legend).value);
    assert.ok(installed > used && used > 0);
  });

  await t.test("a finished job's graphs fit its run and end with it, and its nodes keep their figures", async () => {
    const id = await lastEnded(site, /COMPLETED/, to - 3 * HOUR);
    const { start, end } = (await endedJobs(site, from, to)).find((job) => job.id === id);
    const page = await open('job', { ...SLURM, job_id: id });
    const run = Number(page.options.run_minutes) * 60;
    assert.ok(run >= end - start && run < 1.1 * (end - start) + 480, `${run} s for ${end - start} s`);
    const lines = [...(await page.lines('CPUs busy on each node')), ...(await page.lines('Memory on each node'))];
    assert.ok(lines.length >= 2);
    for (const { legend, points } of lines) assert.ok(points.at(-1)[0] < end + 240, legend);
    for (const row of await page.table('Nodes')) assert.ok(row['CPUs allocated'] > 0 && row['CPUs busy'] >= 0 && row.Memory > 0);
  });

  await t.test("a user's fullest quota is the fullest in the table below it, and no user gets no figures", async () => {
    for (const user of ['user07', 'user19']) {
      const page = await open('my-usage', { ...SLURM, user });
      const shares = (await page.table('Disk')).flatMap((row) => [row['Space %'] ?? 0, row['Files %'] ?? 0]);
      near(await page.stat('Fullest quota'), Math.max(...shares), 1e-9, user);
      assert.deepEqual((await page.table('User')).map((row) => [row.User, row.Pages]), [[user, 'https://hpc.example.org']]);
    }
    const nobody = await open('my-usage', { user: '' });
    assert.deepEqual([await nobody.table('User'), await nobody.stat('Jobs running')], [[], undefined]);
  });

  await t.test('the month so far says how much of the month it rests on', async () => {
    const monthBegan = Date.parse(`${stamp(to).slice(0, 7)}-01T00:00Z`) / 1000;
    near(await (await open('autoscaler', SLURM)).stat('Month with data'), (to - from) / (to - monthBegan), 0.03, 'coverage');
  });

  await t.test("Grid Engine's resource quotas are qquota's", async () => {
    const rows = await (await open('health', { cluster: 'grid' })).table('Resource quotas');
    assert.deepEqual(rows.map((row) => [row.Users, row.Resource, row.Used, row.Limit]).sort(), [
      ['alice', 'slots', 6, 12],
      ['bob', 'slots', 5, 12],
      ['carol', 'slots', 3, 3],
    ]);
  });
}
