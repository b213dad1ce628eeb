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
