// The peak memory of `report --format html` over a year of jobs, and over ten times as many, with and without a ledger.
// Usage: report.mjs [RECORDS]   Give at least 30000: fewer do not fill the buffers of an import.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { DAY, accountingFlags, torqueRecord } from '../e2e/support/accounting.mjs';
import { shellQuote } from '../e2e/support/files.mjs';
import { built } from '../e2e/support/paths.mjs';
import { measure, scratchDir } from './measure.mjs';

const MOST_GROWTH = 1.1;
const START = Date.UTC(2025, 0, 2) / 1000;

// No two names are repeats of each other, which is the worst case for the list of savings.
const nameOf = (id) => String(id).replace(/\d/g, (digit) => 'abcdefghij'[digit]);

function writeYear(file, count) {
  let text = '';
  for (let id = 1; id <= count; id++) {
    const user = id % 500;
    const job = { id, name: nameOf(id), end: START + Math.floor((id / count) * 360 * DAY), run: 60 + ((id * 7919) % 20_000), cpus: 1 + (id % 16) };
    text += torqueRecord({ ...job, queue: `queue${id % 3}`, user: `user${user}`, group: `group${user % 40}` });
    if (id % 10_000 !== 0 && id < count) continue;
    fs.appendFileSync(file, text);
    text = '';
  }
}

// Under `script`, because progress is shown only on a terminal.
function report(dir, flags, count) {
  const page = path.join(dir, 'report.html');
  const command = [built('batchsight'), 'report', '--format=html', ...flags].map(shellQuote).join(' ');
  const { stdout, cpu, wall, mib } = measure('script', ['-qec', `${command} >${shellQuote(page)}`, '/dev/null']);
  assert.ok(fs.readFileSync(page, 'utf8').includes(`<dt>Jobs</dt><dd><b>${count.toLocaleString('en')}<`), 'the report lacks jobs');
  const steps = stdout.match(/\d+%/g)?.length ?? 0;
  assert.ok(steps >= 10, 'it showed no progress');
  return { count, 'CPU s': cpu, 'wall s': wall, 'peak MiB': mib, 'progress steps': steps };
}

const records = Number(process.argv[2] ?? 1_000_000);
const rows = { accounting: [], ledger: [] };
for (const count of [records, 10 * records]) {
  const dir = scratchDir();
  const file = path.join(dir, 'log');
  writeYear(file, count);
  rows.accounting.push(report(dir, ['--scheduler=torque', `--accounting.path=${file}`], count));
  measure(built('batchsight'), ['once', ...accountingFlags(file), `--storage.path=${dir}/ledger`]);
  rows.ledger.push(report(dir, [`--storage.path=${dir}/ledger`], count));
  fs.rmSync(dir, { recursive: true });
}
console.table(Object.entries(rows).flatMap(([from, both]) => both.map((row) => ({ from, ...row }))));
for (const [from, [small, large]] of Object.entries(rows)) {
  const ratio = large['peak MiB'] / small['peak MiB'];
  console.log(`From the ${from}, ten times the jobs take ${ratio.toFixed(2)} times the memory.`);
  if (ratio > MOST_GROWTH) process.exitCode = 1;
}
