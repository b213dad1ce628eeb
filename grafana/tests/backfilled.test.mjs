// The dashboards on a real Prometheus that holds nothing but what `batchsight backfill` printed.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, HOUR, assertNear, now, printed, torqueRecords } from '../../tests/e2e/support/accounting.mjs';
import { tempDir, tempFile } from '../../tests/e2e/support/files.mjs';
import { backfilledData, startPrometheus } from '../../tests/e2e/support/monitoring.mjs';
import { dashboardNamed } from './support.mjs';
import { view } from './viewer.mjs';

const START = now() - (now() % DAY) - 10 * DAY;
const HOURS = 8 * 24;

/** In odd hours one job ends, and in even hours two. Each holds 4 CPUs for 20 minutes, and uses one. */
const endedInHourUntil = (time) => 2 - (((time - START) / HOUR) % 2);
const jobs = Array.from({ length: HOURS }, (_, hour) => START + (hour + 1) * HOUR).flatMap((time) =>
  Array(endedInHourUntil(time)).fill({ end: time - 600, run: 1200, cpus: 4, cpu: 1200, wait: 120 }),
);

test('backfilled history', async (t) => {
  const log = tempFile(t, 'log', torqueRecords(jobs));
  const history = await printed([
    ...['backfill', '--scheduler=torque', '--cluster=lab', `--accounting.path=${log}`],
    ...[`--storage.path=${tempDir(t)}`, '--labels=job=batchsight,instance=a:10341'],
  ]);
  const { url } = await startPrometheus(t, { dataDir: await backfilledData(t, history) });
  const to = START + 7 * DAY;
  const open = (name, hours, chosen) => view(url, dashboardNamed(name), { from: to - hours * HOUR, to }, chosen);

  async function assertEachHour(page, title, expectedAt) {
    const [{ points }, ...others] = (await page.lines(title)).filter((line) => line.points.some(([, value]) => value));
    assert.deepEqual(others, [], title);
    assert.equal(points.length, 49, title);
    for (const [time, value] of points) assertNear(value, expectedAt(time), 1e-6);
  }

  await t.test('graphs have the right point for every hour', async () => {
    await assertEachHour(await open('my-usage', 48, { user: 'alice' }), 'Jobs ended', endedInHourUntil);
    const usage = await open('usage', 48);
    await assertEachHour(usage, 'CPU time, in CPUs busy', (time) => endedInHourUntil(time) / 3);
    await assertEachHour(usage, 'CPU efficiency', () => 1 / 4);
  });

  for (const [hours, ended] of [[1, 2], [48, 72], [144, 216]]) {
    await t.test(`figures over ${hours} h`, async () => {
      const usage = await open('usage', hours);
      assertNear(await usage.stat('Jobs ended'), ended, 1e-6);
      assertNear(await usage.stat('CPU-hours'), (ended * 4) / 3, 1e-6);
      assertNear(await usage.stat('CPU efficiency'), 1 / 4, 1e-6);
      assertNear(await usage.stat('Period with data'), 1, 0.01);
      const [row] = await usage.table('In the time range, by ${by:text}');
      assert.equal(row.Group, 'physics');
      assertNear(row['Mean wait'], 120, 1e-6);
      // The middle of the bucket from 90 to 120 seconds.
      assertNear(await (await open('queues', hours)).stat('Median wait'), 105, 1e-6);
    });
  }
});
