// Imports Torque records, against awk adding up the same file. Usage: import.mjs [RECORDS]
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { accountingFlags, torqueRecord } from '../e2e/support/accounting.mjs';
import { parseMetrics } from '../e2e/support/metrics.mjs';
import { built } from '../e2e/support/paths.mjs';
import { measure, scratchDir } from './measure.mjs';

const AWK =
  '/;E;/ { for (i = 1; i <= NF; i++) { if ($i ~ /^group=/) g = $i; else if ($i ~ /^resources_used.cput=/) s[g] += substr($i, 21) } } ' +
  'END { for (g in s) printf "%s %.0f\\n", g, s[g] }';

function writeRecords(file, count) {
  let text = '';
  for (let id = 1; id <= count; id++) {
    const user = id % 500;
    const run = 60 + ((id * 7919) % 20_000);
    const job = { id, end: 1_700_000_000 + 3 * id, run, cpus: 1 + (id % 16), queue: `queue${id % 3}` };
    text += torqueRecord({ ...job, user: `user${user}`, group: `group${user % 40}`, status: id % 11 === 0 ? 1 : 0 });
    if (id % 10_000 !== 0 && id < count) continue;
    fs.appendFileSync(file, text);
    text = '';
  }
}

const records = Number(process.argv[2] ?? 1_000_000);
const rows = [];
for (const count of [records, 10 * records]) {
  const dir = scratchDir();
  const file = path.join(dir, 'log');
  writeRecords(file, count);
  const awk = measure('awk', [AWK, file]);
  const ours = measure(built('batchsight'), ['once', ...accountingFlags(file), `--storage.path=${dir}/ledger`]);
  const page = parseMetrics(ours.stdout);
  for (const [, group, total] of awk.stdout.matchAll(/group=(\w+) (\d+)/g)) {
    assert.equal(page.sum('hpc_finished_cpu_used_seconds_total', { group }), Number(total));
  }
  const ledger = Math.round(fs.statSync(`${dir}/ledger/ledger.db`).size / 2 ** 20);
  rows.push({
    count,
    'awk CPU s': awk.cpu,
    'CPU s': ours.cpu,
    ratio: +(ours.cpu / awk.cpu).toFixed(2),
    'peak MiB': ours.mib,
    'ledger MiB': ledger,
  });
  fs.rmSync(dir, { recursive: true });
}
console.table(rows);
