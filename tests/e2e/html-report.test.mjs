// `report --format html` in a browser, and CSV in hours.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, HOUR, printed, seconds, torqueRecords } from './support/accounting.mjs';
import { runBatchsight } from './support/batchsight.mjs';
import { startBrowser } from './support/browser.mjs';
import { JOBS, WEEK } from './support/digest.mjs';
import { tempFile } from './support/files.mjs';

const accounting = (t, jobs) => ['--scheduler=torque', `--accounting.path=${tempFile(t, 'log', torqueRecords(jobs))}`];
const html = (t, jobs, flags = []) => printed(['report', '--format=html', ...accounting(t, jobs), ...flags]);

test('the HTML report has the figures of the jobs, shows unknown as unknown, and loads nothing', async (t) => {
  const browser = await startBrowser(t);
  if (!browser) return;
  const markup = '<img/src=x>';
  const april = { ...JOBS[5], group: markup, name: markup, cpus: 100, wait: HOUR, end: seconds('2025-04-30T12:00:00Z') };
  const page = await html(t, [...JOBS, april], ['--from=2025-02-01', '--to=2025-05-01']);
  await browser.open(`file://${tempFile(t, 'report.html', page)}`);
  assert.deepEqual(await browser.tiles(), {
    Jobs: '9',
    'CPU hours': '1,720',
    'Mean wait': '7 min 33 s',
    'CPU efficiency': '5%',
    'Unused CPU hours': '1,630',
    'Energy in kWh': '–',
  });
  assert.deepEqual(await browser.rows('By month'), [
    ['2025-02', '–', '–', '–', '–', '–', '–', '0%'],
    ['2025-03', '8', '720', '1 min', '11%', '640', '–', '96.7%'],
    ['2025-04', '1', '1,000', '1 h', '1%', '990', '–', '98.3%'],
  ]);
  assert.deepEqual((await browser.rows('By group')).map((row) => row.slice(0, 3)), [[markup, '1', '1,000'], ['chem', '4', '500'], ['physics', '4', '220']]);
  const savings = await browser.rows('Largest savings');
  assert.deepEqual(savings.map((row) => row[2]), ['990', '310', '150', '140', '30', '10']);
  assert.deepEqual([savings[0][0], savings[0].at(-1)], [`${markup}Job 9`, '1 CPU instead of 100']);
  const heights = await browser.evaluate(`[...document.querySelectorAll('[aria-label="CPU hours by month"] g')].map((column) => column.getBBox().height)`);
  assert.deepEqual(heights.map((height) => (height / heights[2]).toFixed(2)), ['0.00', '0.72', '1.00']);
  assert.match(await browser.text(), /The records cover 66.8% of this period[^]*Energy in kWh –\s+Unknown/);
  assert.equal(await browser.evaluate("document.querySelectorAll('script, img, link, [href], [src]').length"), 0);
  assert.deepEqual(browser.complaints, []);
});

test('the HTML report has the last twelve months by default, and days for a short period', async (t) => {
  const rows = (page) => page.match(/(?<=<tr><th>)\d{4}-[\d-]+/g);
  const page = await html(t, [{ ...JOBS[0], end: JOBS[0].end - 900 * DAY }, ...JOBS]);
  const months = rows(page);
  // Jobs ended on 6 of the 351 whole days from 1 April to 17 March.
  assert.match(page, /No job ended on 345 days/);
  assert.deepEqual([months.length, months[0], months.at(-1)], [12, '2024-04', '2025-03']);
  assert.deepEqual(rows(await html(t, JOBS, WEEK)), [3, 4, 5, 6, 7, 8, 9].map((day) => `2025-03-0${day}`));
});

test('the HTML report follows the label policy and exemptions, and refuses what it cannot show', async (t) => {
  const config = tempFile(t, 'batchsight.yml', { labels: { drop: ['user'] }, exceptions: { exempt: [{ name: 'dock' }] } });
  const page = await html(t, JOBS, [`--config.file=${config}`]);
  assert.match(page, /fit-2/);
  assert.doesNotMatch(page, /alice|carol|dock/);
  for (const [flags, status] of [[['--by=job'], 2], [['--time-unit=hours'], 2], [['--from=2020-01-01', '--to=2020-02-01'], 1]]) {
    const result = await runBatchsight(['report', '--format=html', ...accounting(t, JOBS), ...flags]);
    assert.deepEqual([result.status, result.stdout], [status, ''], result.stderr);
  }
});

test('CSV is in seconds, or in hours under other names', async (t) => {
  const firstRow = async (...flags) => {
    const [names, cells] = (await printed(['report', '--format=csv', ...accounting(t, [JOBS[5]]), ...flags])).split('\n').map((line) => line.split(','));
    return Object.fromEntries(names.map((name, index) => [name, cells[index]]));
  };
  assert.equal((await firstRow()).cpu_wasted_seconds, String(310 * HOUR));
  for (const by of ['group', 'job']) {
    const row = await firstRow('--time-unit=hours', `--by=${by}`);
    assert.deepEqual([row.cpu_wasted_hours, row.run_hours, row.cpu_efficiency, row.gpu_wasted_hours], ['310', '10', '0.03125', '']);
    assert.doesNotMatch(Object.keys(row).join(), /seconds/);
  }
});
