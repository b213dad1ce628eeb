// The exporter's CPU time a minute with and without --prometheus.url, on the same large site, in steps
// of 30 s. Usage: evidence.mjs [NODES]
import assert from 'node:assert/strict';
import { sql } from '../e2e/support/accounting.mjs';
import { startReceiver } from '../site/history.mjs';
import { startPast } from '../site/past.mjs';
import { remoteWrite } from '../site/remote-write.mjs';
import { BUSY_TIME, installLargeSite, nodeRoleSeries, sampledAt } from './large-site.mjs';
import { UNTIL_EXIT, cpuSeconds, mebibytes, scratchDir } from './measure.mjs';

const nodes = Number(process.argv[2] ?? 5000);
const WARM_UP = 2;
const MINUTES = 4;
const READ = /^(hpc_job_node_(cpu_used|memory|oom)|hpc_gpu_(util|memory_used|job)|hpc_host_cpu_seconds|batchsight_source)/;

async function costAMinute(flags) {
  const dir = scratchDir();
  const site = await installLargeSite(dir, nodes);
  const exporter = startPast(UNTIL_EXIT, site, 30, flags);
  let page;
  let before;
  for (let step = 0; step < 2 * (WARM_UP + MINUTES); ++step) {
    if (step === 2 * WARM_UP) before = cpuSeconds(exporter);
    page = await exporter.pageAt(BUSY_TIME + 30 * step);
  }
  const sum = (pattern) => [...page.matchAll(pattern)].reduce((total, [, value]) => total + Number(value), 0);
  assert.doesNotMatch(page, /^batchsight_source_up\{.*source="(jobs|prometheus)"\} 0/m);
  const cost = {
    'running jobs': sum(/^hpc_workload_jobs\{.*state="running".* (\S+)$/gm),
    'nodes read': sum(/^batchsight_evidence_nodes\S* (\S+)$/gm),
    'CPU s a minute': +((cpuSeconds(exporter) - before) / MINUTES).toFixed(2),
    'peak MiB': Math.round(mebibytes(exporter, 'VmHWM')),
  };
  await exporter.stop();
  const ledger = site.flags.find((flag) => flag.startsWith('--storage.path=')).split('=')[1];
  const bytes = "SELECT round(sum(pgsize) / (SELECT count(*) FROM job_summaries)) FROM dbstat WHERE name LIKE '%summar%'";
  return { ...cost, 'bytes a summary': Number(await sql(ledger, bytes)) };
}

const series = (await nodeRoleSeries(await installLargeSite(scratchDir(), nodes), BUSY_TIME)).filter(({ labels }) => READ.test(labels.__name__));
for (const each of series) if (each.labels.__name__.endsWith('_timestamp_seconds')) each.rate = 1;
const prometheus = await startReceiver(UNTIL_EXIT, 1);
const times = Array.from({ length: 2 * (WARM_UP + MINUTES) + 4 }, (_, i) => BUSY_TIME + 30 * (i - 4));
await remoteWrite([prometheus], sampledAt(series, BUSY_TIME, times));

const polls = await costAMinute([]);
const both = await costAMinute([`--prometheus.url=${prometheus.url}`]);
console.table({ polls, 'polls and evidence': both });
console.log(`evidence over polls: ${(both['CPU s a minute'] / polls['CPU s a minute'] - 1).toFixed(2)}`);
process.exit();
