// The exporter on a real Slurm of 5,004 nodes, against the two bare commands. Needs root and libslurm-dev.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import path from 'node:path';
import { root } from '../e2e/support/paths.mjs';
import { output } from '../e2e/support/processes.mjs';
import { startSlurm } from '../e2e/support/slurm.mjs';
import { UNTIL_EXIT, cpuSeconds, measure, scratchDir, secondsOf } from './measure.mjs';
import { costOfPolls } from './polls.mjs';

const PENDING = 21_286;
const median = (numbers) => numbers.sort((a, b) => a - b)[numbers.length >> 1];

process.env.CI = 'true';
const slurm = await startSlurm(UNTIL_EXIT, ['large']);
const filler = path.join(slurm.dir, 'fill');
await output('cc', ['-O2', '-o', filler, path.join(root, 'tests/labs/slurm-lab-fill.c'), '-lslurm']);
await output(path.join(slurm.bin, 'slurm-lab-run'), [filler, String(PENDING)], { timeout: 1_800_000 });

const exporter = await slurm.serve(UNTIL_EXIT, ['--poll.interval=6s', `--storage.path=${scratchDir()}`]);
const cost = await costOfPolls(exporter, 10);
await exporter.stop();

const [squeue] = exporter.calls('squeue');
const scontrol = exporter.calls('scontrol').find((call) => call.endsWith('show node'));
const bareOnce = () => {
  const run = (program, call) =>
    measure(path.join(slurm.bin, program), call.split(' '), {
      env: { SLURM_TIME_FORMAT: '%s', PATH: process.env.PATH },
    }).cpu;
  return run('squeue', squeue) + run('scontrol', scontrol);
};
const bare = median(Array.from({ length: 5 }, bareOnce));

// No poll is due while this one is scraped.
const resting = await slurm.serve(UNTIL_EXIT, ['--poll.interval=10m', `--storage.path=${scratchDir()}`], {
  readyPath: '/-/ready',
});
await new Promise((resolve) => setTimeout(resolve, 15_000));
async function scrape() {
  const [response] = await once(
    http.get(`${resting.url}/metrics`, { headers: { 'accept-encoding': 'gzip' } }),
    'response',
  );
  assert.equal(response.headers['content-encoding'], 'gzip');
  await once(response.resume(), 'end');
}
const before = { calls: resting.callCount(), cpu: cpuSeconds(resting) };
const scrapes = [];
for (let round = 0; round < 11; round++) scrapes.push(await secondsOf(scrape));
const ten = await secondsOf(() => Promise.all(Array.from({ length: 10 }, scrape)));

console.table({
  'Bare commands, CPU s': +bare.toFixed(2),
  'A poll, CPU s': cost.cpu,
  'A poll, ratio': +(cost.cpu / bare).toFixed(2),
  'A scrape, s': +median(scrapes).toFixed(4),
  'A scrape, ratio': +(median(scrapes) / bare).toFixed(4),
  'Ten at once, s': +ten.toFixed(3),
  'CPU s of all 21 scrapes': +(cpuSeconds(resting) - before.cpu).toFixed(2),
  'Commands that they caused': resting.callCount() - before.calls,
  'Peak MiB': cost.mib,
  Jobs: cost.jobs,
  Nodes: cost.nodes,
  Series: cost.series,
});
process.exit();
