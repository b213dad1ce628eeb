// Each dashboard's slowest query over 30 days of a large cluster, against one that reads a series for
// each node over the same time. Usage: dashboards.mjs [NODES]
import { dashboards, nameOf, panelsOf } from '../../grafana/tests/support.mjs';
import { view } from '../../grafana/tests/viewer.mjs';
import { DAY, HOUR } from '../e2e/support/accounting.mjs';
import { parseValue } from '../e2e/support/metrics.mjs';
import { callApi } from '../e2e/support/monitoring.mjs';
import { installCluster } from '../site/clusters.mjs';
import { startReceiver, startWithHistory } from '../site/history.mjs';
import { remoteWrite } from '../site/remote-write.mjs';
import { shippedRules } from '../site/rules.mjs';
import { UNTIL_EXIT, scratchDir, secondsOf } from './measure.mjs';

const nodes = Number(process.argv[2] ?? 5000);
const to = Date.UTC(2025, 2, 14, 15) / 1000;
const from = to - 30 * DAY;
const REFERENCE = 'hpc:node_load1';

const slurm = await installCluster(scratchDir(), { name: 'simulated', scheduler: 'slurm', seed: 1, nodes });
slurm.flags = slurm.flags.map((flag) => flag.replace('history=32d', 'history=6h'));
const present = await startWithHistory(UNTIL_EXIT, { slurm }, { to, hours: 0.1, instances: { slurm: ['head:10341'] } });
const ask = async (url, query) => (await callApi(url, 'query', { query, time: to })).result;
const [{ metric: job }] = await ask(present.url, 'topk(1, hpc:job_gpu_utilization_ratio)');
const chosen = { job_id: job.job_id, node: job.node, user: 'user19' };
const leaders = (await ask(present.url, `topk(10, ${REFERENCE})`)).map(({ metric }) => metric.node);

// Simulating a month would take days, so the present is stretched back, for the series that have a past to read.
const readsThePast = ({ expr, instant }) => !instant || expr.includes('[');
const pastQueries = dashboards
  .flatMap(panelsOf)
  .flatMap(({ targets }) => targets.filter(readsThePast))
  .map(({ expr }) => expr.replaceAll('${prefix}', 'hpc:'))
  .join(' ');
const intervalOf = (name) =>
  /^hpc:(workload|disk_used|usage|finished|wasted_[cm]|scheduler|pending_seconds|autoscaler)/.test(name)
    ? 240
    : name.startsWith('hpc:')
      ? 60
      : 30;

function* stretched(name, results) {
  const isRead = pastQueries.includes(`${name}{`) || name === 'hpc_workload_jobs';
  for (const { metric, value } of results) {
    const isChosen = metric.job_id
      ? metric.job_id === job.job_id
      : !metric.node || [job.node, ...leaders].includes(metric.node);
    const isLong = (isRead && isChosen) || (name === REFERENCE && metric.node.endsWith('00'));
    const step = name === 'hpc_workload_jobs' ? HOUR : intervalOf(name);
    const count = isLong ? (to - from + 2 * HOUR) / step : 2;
    const last = parseValue(value[1]);
    const rise = /_(total|bucket|sum|count)$/.test(name) ? last / count : 0;
    yield {
      labels: metric,
      samples: Array.from({ length: count }, (_, i) => [to - step * (count - 1 - i), last - rise * (count - 1 - i)]),
    };
  }
}

const month = await startReceiver(UNTIL_EXIT, 31 * 24);
for (const name of await callApi(present.url, 'label/__name__/values')) {
  await remoteWrite([month], stretched(name, await ask(present.url, `{__name__="${name}"}`)));
}
await present.stop('SIGKILL');

// A hundredth of the nodes have a month of this one series.
const query = `sum(avg_over_time(${REFERENCE}{node=~".*00"}[30d]))`;
const [{ value: sampled }] = await ask(month.url, `count(${REFERENCE}{node=~".*00"}) / count(${REFERENCE})`);
const reference = (await secondsOf(() => ask(month.url, query))) / sampled[1];

const rows = [];
for (const dashboard of dashboards) {
  const own = ['job', 'node', 'my-usage'].includes(nameOf(dashboard)) ? chosen : {};
  const page = await view(month.url, dashboard, { from, to }, own);
  for (const panel of panelsOf(dashboard)) {
    for (const target of panel.targets) await page.results({ ...panel, targets: [target] });
  }
  const [slowest] = page.timings.sort((a, b) => b.seconds - a.seconds);
  const all = page.timings.reduce((total, each) => total + each.seconds, 0);
  rows.push({
    dashboard: nameOf(dashboard),
    slowest: slowest.title,
    s: +slowest.seconds.toFixed(2),
    ratio: +(slowest.seconds / reference).toFixed(3),
    'all s': +all.toFixed(1),
  });
}
console.table(rows);

let rules = 0;
for (const { expr } of shippedRules()) rules += await secondsOf(() => ask(month.url, `count(${expr})`));
const [{ value: series }] = await ask(month.url, 'count({__name__=~".+"})');
console.log(`reference: ${reference.toFixed(1)} s; all rules once: ${rules.toFixed(1)} s; series: ${series[1]}`);
process.exit();
