// What the node role takes from a node with 128 jobs, against Debian's node_exporter in the same run.
// The node also has meters, four GPUs, a kernel log, and NFS and Lustre mounts, which are made-up files.
// The GPUs' child processes are stand-ins, and their cost is not counted.
// Needs root and cgroup v1.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBatchsight } from '../e2e/support/batchsight.mjs';
import { standIns, tempDir } from '../e2e/support/files.mjs';
import { defer, eventually, skipWithout } from '../e2e/support/lifetime.mjs';
import { lustreStats, nfsMounts, nvidiaCard, nvidiaSmi, raplZone, writeTree, xidRecord } from '../e2e/support/node-files.mjs';
import { built, tool } from '../e2e/support/paths.mjs';
import { get, start, startServer } from '../e2e/support/processes.mjs';
import { cpuSeconds, mebibytes } from './measure.mjs';

const JOBS = 128;
const ROUNDS = 120;
const ROUND_MS = 250;
const CARDS = ['17', '31', 'b1', 'ca'].map((bus) => `0000:${bus}:00.0`);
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
  for (const name of ['block', 'dev', 'devices']) fs.symlinkSync(`/sys/${name}`, path.join(sys, name));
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

/** Links all that is in `from` into `to`, but for `left`. */
function mirror(from, to, left) {
  fs.mkdirSync(to, { recursive: true });
  for (const name of fs.readdirSync(from).filter((each) => !left.includes(each))) {
    fs.symlinkSync(path.join(from, name), path.join(to, name));
  }
}

/** Returns the flags of a node that has all that is measured, and a function that moves its counters on. */
function equipNode(t, sys) {
  const [root, proc] = [tempDir(t), tempDir(t)];
  mirror('/sys/class', `${sys}/class`, ['powercap', 'hwmon']);
  mirror('/', root, ['dev']);
  mirror('/proc', proc, ['1']);
  const own = (name) => read(`/proc/self/${name}`);
  const mounts = (round) =>
    nfsMounts(Array.from({ length: 8 }, (_, i) => ({ server: `nas${i % 2}`, path: `/nfs/${i}`, minor: 900 + i, read: round })));
  writeTree(proc, { '1/mounts': own('mounts'), '1/mountinfo': own('mountinfo') + mounts(0).mountinfo });
  writeTree(sys, {
    ...Object.assign({}, ...CARDS.map(nvidiaCard)),
    'class/hwmon/hwmon0/name': 'power_meter',
    'class/hwmon/hwmon0/power1_average': 450e6,
  });
  writeTree(root, { 'dev/kmsg': '' });
  const advance = (round) => {
    writeTree(proc, { '1/mountstats': own('mountstats') + mounts(round).mountstats });
    writeTree(sys, {
      ...raplZone('0', 'package-0', 50 * round),
      ...raplZone('0:0', 'dram', 5 * round),
      ...raplZone('1', 'package-1', 50 * round),
      ...raplZone('1:0', 'dram', 5 * round),
      'cray/pm_counters/energy': `${110 * round} J`,
      'kernel/debug/lustre/llite/scratch-ffff900dc5ae6800/stats': lustreStats({ read: round }),
    });
    if (round % 40 === 1) fs.appendFileSync(`${root}/dev/kmsg`, xidRecord('0000:17:00', 31));
  };
  advance(0);
  return { flags: [`--path.sysfs=${sys}`, `--path.procfs=${proc}`, `--path.rootfs=${root}`], advance };
}

const cpuMilliseconds = (server) => 1000 * cpuSeconds(server);
const memory = (server) => ({ peak: MIB * mebibytes(server, 'VmHWM'), anonymous: MIB * mebibytes(server, 'RssAnon') });

test('a reading and a scrape cost less than a scrape of node_exporter', async (t) => {
  if (process.getuid() !== 0 || !fs.existsSync('/sys/fs/cgroup/freezer')) return skipWithout(t, 'root and cgroup v1');
  const { flags, advance } = equipNode(t, startJobs(t));
  const { bin } = standIns(t, { 'nvidia-smi': `echo '${nvidiaSmi(CARDS.map((address) => ({ address, uuid: `GPU-volta-${address}` })))}'` });
  const env = { PATH: bin, LD_LIBRARY_PATH: built('fake-nvml') };
  const ours = await startBatchsight(t, ['node', ...flags, `--poll.interval=${ROUND_MS}ms`], { env });
  const theirs = await startServer(t, tool('node_exporter'), [], { readyPath: '/metrics' });
  await eventually('the jobs', async () => assert.equal((await ours.scrape()).sum('hpc_job_node_processes'), JOBS));

  const polls = async () => (await ours.scrape()).value('batchsight_source_polls_total', { source: 'cgroup' });
  const before = { polls: await polls(), ours: cpuMilliseconds(ours), theirs: cpuMilliseconds(theirs) };
  for (let round = 0; round < ROUNDS; round++) {
    advance(round + 1);
    await Promise.all([get(`${ours.url}/metrics`), get(`${theirs.url}/metrics`), sleep(ROUND_MS)]);
  }
  const ourCost = (cpuMilliseconds(ours) - before.ours) / ((await polls()) - before.polls);
  const theirCost = (cpuMilliseconds(theirs) - before.theirs) / ROUNDS;

  const page = await ours.scrape();
  for (const [name, labels] of [
    ...['rapl', 'acpi', 'cray'].map((meter) => ['hpc_host_energy_joules_total', { meter }]),
    ...['nfs', 'lustre'].map((type) => ['hpc_host_storage_read_bytes_total', { type }]),
    ['hpc_gpu_energy_joules_total', {}],
    ['hpc_gpu_xid_errors_total', {}],
  ]) {
    assert.ok(page.sum(name, labels) > 0, `${name}${JSON.stringify(labels)} was not measured`);
  }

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
  assert.ok(memory(ours).peak <= memory(theirs).peak, 'more memory than node_exporter');
});
