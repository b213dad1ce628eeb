// What the node role takes from a node with 128 jobs, against Debian's node_exporter in the same run.
// Needs root and cgroup v1.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBatchsight } from '../e2e/support/batchsight.mjs';
import { tempDir } from '../e2e/support/files.mjs';
import { defer, eventually, skipWithout } from '../e2e/support/lifetime.mjs';
import { tool } from '../e2e/support/paths.mjs';
import { get, start, startServer } from '../e2e/support/processes.mjs';
import { cpuSeconds, mebibytes } from './measure.mjs';

const JOBS = 128;
const ROUNDS = 120;
const ROUND_MS = 250;
const MIB = 2 ** 20;
// Where Slurm 22.05 puts a batch job's processes in each hierarchy.
const LEAVES = {
  freezer: 'step_batch',
  cpuset: 'step_batch',
  cpuacct: 'step_batch/task_0',
  memory: 'step_batch/task_0',
};

const read = (file) => fs.readFileSync(file, 'utf8');

function ownCgroup(controller) {
  const [, own] = new RegExp(`^\\d+:(?:.*,)?${controller}(?:,.*)?:(.*)$`, 'm').exec(read('/proc/self/cgroup'));
  return path.join('/sys/fs/cgroup', controller, own);
}

/** Makes `dir` and its missing parents, and lists them in `made`. */
function makeCgroup(dir, made) {
  if (fs.existsSync(dir)) return;
  makeCgroup(path.dirname(dir), made);
  fs.mkdirSync(dir);
  made.push(dir);
  for (const file of ['cpuset.cpus', 'cpuset.mems'].filter((name) => fs.existsSync(path.join(dir, name)))) {
    fs.writeFileSync(path.join(dir, file), read(path.join(dir, '..', file)));
  }
}

/** Real cgroups below our own, each with a process. Returns a /sys in which they are at the top. */
function startJobs(t) {
  const sys = tempDir(t);
  for (const name of ['block', 'class', 'dev', 'devices']) fs.symlinkSync(`/sys/${name}`, path.join(sys, name));
  fs.mkdirSync(path.join(sys, 'fs/cgroup'), { recursive: true });
  const pids = Array.from({ length: JOBS }, () => start(t, 'sleep', ['600']).pid);
  for (const [controller, leaf] of Object.entries(LEAVES)) {
    const own = ownCgroup(controller);
    const top = path.join(own, `batchsight-bench.${process.pid}`);
    const made = [];
    defer(t, () => {
      for (const pid of pids) fs.writeFileSync(path.join(own, 'cgroup.procs'), String(pid));
      for (const dir of made.reverse()) fs.rmdirSync(dir);
    });
    pids.forEach((pid, job) => {
      const dir = path.join(top, `slurm/uid_${1000 + (job % 8)}/job_${job + 1}`, leaf);
      makeCgroup(dir, made);
      fs.writeFileSync(path.join(dir, 'cgroup.procs'), String(pid));
    });
    fs.symlinkSync(top, path.join(sys, 'fs/cgroup', controller));
  }
  return sys;
}

const cpuMilliseconds = (server) => 1000 * cpuSeconds(server);
const memory = (server) => ({ peak: MIB * mebibytes(server, 'VmHWM'), anonymous: MIB * mebibytes(server, 'RssAnon') });

test('a reading and a scrape cost less than a scrape of node_exporter', async (t) => {
  if (process.getuid() !== 0 || !fs.existsSync('/sys/fs/cgroup/freezer')) return skipWithout(t, 'root and cgroup v1');
  const ours = await startBatchsight(t, ['node', `--path.sysfs=${startJobs(t)}`, `--poll.interval=${ROUND_MS}ms`]);
  const theirs = await startServer(t, tool('node_exporter'), [], { readyPath: '/metrics' });
  await eventually('the jobs', async () => assert.equal((await ours.scrape()).sum('hpc_job_node_processes'), JOBS));

  const polls = async () => (await ours.scrape()).value('batchsight_source_polls_total', { source: 'cgroup' });
  const before = { polls: await polls(), ours: cpuMilliseconds(ours), theirs: cpuMilliseconds(theirs) };
  for (let round = 0; round < ROUNDS; round++) {
    await Promise.all([get(`${ours.url}/metrics`), get(`${theirs.url}/metrics`), sleep(ROUND_MS)]);
  }
  const ourCost = (cpuMilliseconds(ours) - before.ours) / ((await polls()) - before.polls);
  const theirCost = (cpuMilliseconds(theirs) - before.theirs) / ROUNDS;

  for (const [name, server, cost] of [
    ['batchsight node', ours, ourCost],
    ['node_exporter', theirs, theirCost],
  ]) {
    const { peak, anonymous } = memory(server);
    const series = (await get(`${server.url}/metrics`)).match(/^\w/gm).length;
    const mib = (bytes) => `${(bytes / MIB).toFixed(1)} MiB`;
    t.diagnostic(
      `${name}: ${cost.toFixed(1)} CPU ms, ${series} series, peak RSS ${mib(peak)}, private ${mib(anonymous)}`,
    );
  }
  t.diagnostic(`CPU ratio: ${(ourCost / theirCost).toFixed(2)}`);
  assert.ok(ourCost < theirCost, 'more CPU than node_exporter');
  assert.ok(memory(ours).peak < 20 * MIB, 'more than 20 MiB');
});
