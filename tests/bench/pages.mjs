// The built-in pages with 100,000 live jobs on 10,000 nodes, and a year of jobs in the ledger.
// Usage: pages.mjs [RECORDS]
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { now, torqueRecord } from '../e2e/support/accounting.mjs';
import { runBatchsight, startBatchsight } from '../e2e/support/batchsight.mjs';
import { waitFor } from '../e2e/support/lifetime.mjs';
import { get } from '../e2e/support/processes.mjs';
import { request } from '../e2e/support/web.mjs';
import { UNTIL_EXIT, measure, scratchDir, secondsOf } from './measure.mjs';
import { costOfPolls } from './polls.mjs';
import { largeCluster } from './replies.mjs';

const BATCH = 10_000;
const records = Number(process.argv[2] ?? 10_000_000);
const dir = scratchDir();
const env = { PATH: largeCluster('torque', { jobs: 100_000, nodes: 10_000 }) };
const flags = ['--scheduler=torque', '--cluster=large', `--accounting.path=${dir}/log`, `--storage.path=${dir}/ledger`];

// One batch is imported, and copied back in time, a job every three seconds.
async function fillLedger() {
  const end = now();
  const batch = Array.from({ length: BATCH }, (_, index) => {
    const [user, run] = [index % 500, 60 + ((index * 7919) % 20_000)];
    const job = { id: 1e8 + index, end: end - 3 * (BATCH - index), run, cpus: 1 + (index % 16), user: `user${user}`, group: `group${user % 40}` };
    return torqueRecord(job);
  });
  fs.writeFileSync(path.join(dir, 'log'), batch.join(''));
  await runBatchsight(['once', ...flags, '--no-collector.jobs', '--no-collector.nodes'], { env });
  const file = `${dir}/ledger/ledger.db`;
  const columns = measure('sqlite3', [file, "SELECT name FROM pragma_table_info('finished_jobs')"]).stdout.trim().split('\n');
  const copied = columns.map((name) => {
    if (name === 'id') return `id - ${BATCH} * value`;
    return name === 'checksum' ? 'NULL' : name.endsWith('_time') ? `${name} - ${3 * BATCH} * value` : name;
  });
  const copy = `INSERT INTO finished_jobs SELECT ${copied} FROM generate_series(1, ${records / BATCH - 1}) CROSS JOIN batch`;
  const script = `PRAGMA journal_mode = OFF; CREATE TEMP TABLE batch AS SELECT * FROM finished_jobs; ${copy}; PRAGMA journal_mode = WAL`;
  assert.match(measure('sqlite3', [file, `${script}; SELECT count(*) FROM finished_jobs`]).stdout, new RegExp(`^${records}$`, 'm'));
}

async function serve(interval) {
  const exporter = await startBatchsight(UNTIL_EXIT, ['serve', ...flags, `--poll.interval=${interval}`], { env, config: { access: { jobs: 'all' } } });
  await waitFor('the first polls', async () => /^hpc_finished_jobs_total.*^hpc_node_state/ms.test(await get(`${exporter.url}/metrics`)));
  return exporter;
}

// Finer than the clock ticks of /proc/PID/stat.
const cpuMilliseconds = ({ pid }) =>
  fs.readdirSync(`/proc/${pid}/task`).reduce((sum, task) => sum + fs.readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8').split(' ')[0] / 1e6, 0);

async function read(exporter, route) {
  assert.equal((await request(exporter.url + route, { headers: { 'accept-encoding': 'gzip' } })).status, 200, route);
}

async function costOfPages(poll) {
  const exporter = await serve('1h');
  await sleep(3000);
  const costOf = async (route) => {
    const before = cpuMilliseconds(exporter);
    await read(exporter, route);
    return cpuMilliseconds(exporter) - before;
  };
  const rows = {};
  for (const route of [
    '/', '/jobs', '/jobs?sort=waste&page=200', '/jobs?q=none', '/jobs?user=user7&format=csv', '/jobs/7', '/jobs/99999', '/jobs/95000000', '/nodes',
    '/jobs?state=finished', '/jobs?state=finished&user=user7&sort=waste', '/jobs?state=finished&sort=waste&period=365d',
    '/users/user7', '/users/user8', '/groups/group3', '/users/user7?period=365d', '/users/user8?period=365d',
  ]) {
    if (route.endsWith('95000000') && records < 5e6) continue;
    const [first, again] = [await costOf(route), await costOf(route)];
    rows[route] = { 'first ms': Math.round(first), 'of a poll': +(first / poll).toFixed(3), 'again ms': +again.toFixed(1), 'again, of a poll': +(again / poll).toFixed(3) };
  }
  await exporter.stop();
  return rows;
}

// Each reader opens a page of its own every second, or as soon as the last has come.
async function underReaders(exporter, count) {
  let isOver = false;
  let pages = 0;
  const readers = Array.from({ length: count }, async (_, index) => {
    const routes = ['/', `/jobs?user=user${index}`, `/jobs/${index + 1}`, `/users/user${index}`, '/nodes', `/jobs?state=finished&user=user${index}`];
    for (let step = index; !isOver; step++, pages++) await Promise.all([read(exporter, routes[step % routes.length]), sleep(1000)]);
  });
  const [scrapes, polls] = [[], new Set()];
  for (let second = 0; second < 30; second++) {
    scrapes.push(await secondsOf(() => read(exporter, '/metrics')));
    if (second % 3 === 0) polls.add(Number(/^batchsight_source_duration_seconds\{.*source="jobs"\} (\S+)/m.exec(await get(`${exporter.url}/metrics`))[1]));
    await sleep(1000);
  }
  isOver = true;
  await Promise.all(readers);
  const median = (values) => [...values].sort((a, b) => a - b)[Math.floor([...values].length / 2)];
  const rounded = (value) => +value.toFixed(3);
  return { pages, 'median poll s': rounded(median(polls)), 'median scrape s': rounded(median(scrapes)), 'slowest scrape s': rounded(Math.max(...scrapes)) };
}

await fillLedger();
const polling = await serve('6s');
const poll = await costOfPolls(polling, 3);
const readers = { alone: await underReaders(polling, 0), 'fifty readers': await underReaders(polling, 50) };
await polling.stop();
console.table({ poll });
console.table(await costOfPages(1000 * poll.cpu));
console.table(readers);
process.exit();
