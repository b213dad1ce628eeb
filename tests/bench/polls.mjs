import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseMetrics } from '../e2e/support/metrics.mjs';
import { get } from '../e2e/support/processes.mjs';
import { cpuSeconds, mebibytes } from './measure.mjs';

/** Only the lines of the page that match, as parsing all of it would take longer than a poll. */
async function scrapeSome(exporter, pattern) {
  const lines = (await get(`${exporter.url}/metrics`)).split('\n');
  const samples = lines.filter((line) => line && !line.startsWith('#'));
  return { ...parseMetrics(samples.filter((line) => pattern.test(line)).join('\n')), series: samples.length };
}

/** Resolves to the number of polls for jobs, once the page shows at least `least`. */
async function pollsReach(exporter, least) {
  for (;;) {
    const polls = Number(
      /^batchsight_source_polls_total\{.*source="jobs"\} (\d+)/m.exec(await get(`${exporter.url}/metrics`))[1],
    );
    if (polls >= least) return polls;
    await sleep(1000);
  }
}

/** The mean cost of `polls` polls after the first two, and the peak memory since the start. */
export async function costOfPolls(exporter, polls) {
  const first = await pollsReach(exporter, 2);
  const before = cpuSeconds(exporter);
  const last = await pollsReach(exporter, first + polls);
  const cpu = (cpuSeconds(exporter) - before) / (last - first);
  const page = await scrapeSome(exporter, /^(batchsight_|hpc_workload_jobs|hpc_capacity_nodes)/);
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
