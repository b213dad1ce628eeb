// Panels on samples that are written by hand, for cases that the simulated site lacks.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DAY, HOUR, assertNear, now } from '../../tests/e2e/support/accounting.mjs';
import { backfilledData, startPrometheus } from '../../tests/e2e/support/monitoring.mjs';
import { dashboardNamed } from './support.mjs';
import { view } from './viewer.mjs';

test("the pace of a scheduler's budget holds across a reset of its usage", async (t) => {
  const to = now() - (now() % DAY) - DAY;
  const labels = '{cluster="lab",instance="a",account="physics",origin="scheduler",pool="cpu_hours"}';
  // It spends 100 an hour, and the scheduler reset it 6.5 hours ago.
  const hoursAgo = Array.from({ length: 25 }, (_, i) => 12 - i / 2);
  const samples = (name, valueAt) => hoursAgo.map((ago) => `${name}${labels} ${valueAt(ago)} ${to - ago * HOUR}\n`).join('');
  const used = (ago) => (ago > 6.5 ? 40_000 - 100 * ago : 100 * (6.5 - ago));
  const history = `${samples('hpc_budget_limit', () => 50_000)}${samples('hpc_budget_used', used)}# EOF\n`;
  const { url } = await startPrometheus(t, { dataDir: await backfilledData(t, history) });
  const page = await view(url, dashboardNamed('usage'), { from: to - DAY, to }, { cluster: 'lab', by: 'account' });
  const [row] = await page.table('Budgets');
  assertNear(row['Spent per day'], 2400, 1e-6);
  assertNear(row['Runs out'], 1000 * (to + ((50_000 - 650) / 100) * HOUR), 1);
});

test("a card's XID error shows in its row", async (t) => {
  const to = now() - DAY;
  const sample = (name, labels, value) => `${name}{cluster="lab",node="n1",${labels}} ${value} ${to - 30}\n`;
  const cards = (name, labels, value) => ['0', '1'].map((gpu) => sample(name, `gpu="${gpu}"${labels}`, value)).join('');
  const error = sample('hpc_gpu_xid_last_timestamp_seconds', 'gpu="1",xid="48",job_id="7"', to - 600);
  const history = `${cards('hpc_gpu_info', ',model="a100"', 1)}${cards('hpc:gpu_temperature_celsius', '', 60)}${error}# EOF\n`;
  const { url } = await startPrometheus(t, { dataDir: await backfilledData(t, history) });
  const page = await view(url, dashboardNamed('gpus'), { from: to - HOUR, to }, { cluster: 'lab' });
  assert.deepEqual((await page.table('Each GPU')).map((row) => [row.GPU, row.XID]).sort(), [['0', undefined], ['1', '48']]);
});
