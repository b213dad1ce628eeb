import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseMetrics } from '../e2e/support/metrics.mjs';
import { get } from '../e2e/support/processes.mjs';
import { cpuSeconds, mebibytes } from './measure.mjs';

/** Only the lines of the page that match, as parsing all of it would take longer than a poll. */
export async function scrapeSome(exporter, pattern) {
  const lines = (await get(`${exporter.url}/metrics`)).split('\n');
  const samples = lines.filter((line) => line && !line.startsWith('#'));
  return { ...parseMetrics(samples.filter((line) => pattern.test(line)).join('\n')), series: samples.length };
}

/** What `polls` polls cost an exporter that has just started and polls every `interval` seconds. The first two are left out. */
export async function costOfPolls(exporter, { interval, polls }) {
  await sleep(1000 * (2 * interval - 0.5));
  const before = cpuSeconds(exporter);
  await sleep(1000 * polls * interval);
  const cpu = (cpuSeconds(exporter) - before) / polls;
  const page = await scrapeSome(exporter, /^(batchsight_|hpc_workload_jobs|hpc_capacity_nodes)/);
  assert.equal(page.value('batchsight_source_polls_total', { source: 'jobs' }), polls + 2, 'polls were missed');
  assert.equal(page.value('batchsight_source_failures_total', { source: 'jobs' }), 0, exporter.log());
  return {
    jobs: page.sum('hpc_workload_jobs'),
    nodes: page.sum('hpc_capacity_nodes'),
    series: page.series,
    cpu: +cpu.toFixed(2),
    wall: +page.value('batchsight_source_duration_seconds', { source: 'jobs' }).toFixed(2),
    mib: Math.round(mebibytes(exporter, 'VmHWM')),
  };
}
