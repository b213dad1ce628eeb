// Meters, GPU activity, XID errors and shared storage, as an unprivileged user on a made-up node.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { installCluster } from '../site/clusters.mjs';
import { AFTERNOON, isolated } from './support/batchsight.mjs';
import { standIns, tempDir } from './support/files.mjs';
import { eventually, waitFor } from './support/lifetime.mjs';
import { parseMetrics } from './support/metrics.mjs';
import { lintMetrics } from './support/monitoring.mjs';
import { lustreStats, nfsMounts, nvidiaCard, nvidiaSmi, raplZone, writeTree, xidRecord } from './support/node-files.mjs';
import { built, root } from './support/paths.mjs';
import { get, run, startServer } from './support/processes.mjs';

const JOB = 'sys/fs/cgroup/system.slice/slurmstepd.scope/job_7';
const LLITE = 'kernel/debug/lustre/llite/scratch-ffff900dc5ae6800';
const DCMI = 'echo "Instantaneous power reading:   300 Watts"; echo "Power reading state is:   activated"';

function makeNode(t, { sys = {}, files = {}, cards = [], tools = {} }) {
  // The checkout may be closed to other users.
  const dir = tempDir(t);
  fs.copyFileSync(built('batchsight'), `${dir}/batchsight`);
  fs.copyFileSync(built('fake-nvml/libnvidia-ml.so.1'), `${dir}/libnvidia-ml.so.1`);
  writeTree(dir, { 'sys/fs/cgroup/cgroup.controllers': 'cpu\n', 'proc/self/mountinfo': '', 'dev/kmsg': '', 'dev/nvidiactl': '', pid: '', ...files });
  writeTree(`${dir}/sys`, Object.assign({}, sys, ...cards.map(({ address }) => nvidiaCard(address))));
  const stood = standIns(t, { ...(cards.length > 0 && { 'nvidia-smi': `echo '${nvidiaSmi(cards)}'` }), ...tools });
  for (const name of fs.readdirSync(stood.bin).filter((each) => each.endsWith('.calls'))) fs.chmodSync(path.join(stood.bin, name), 0o666);
  fs.chmodSync(`${dir}/pid`, 0o666);
  for (const each of [dir, stood.bin]) fs.chmodSync(each, 0o755);

  const user = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};
  const options = { ...user, env: isolated({ PATH: stood.bin, LD_LIBRARY_PATH: dir, FAKE_NVML_DIR: dir }) };
  const args = ['node', '--no-collector.host', '--no-collector.filesystem', `--path.rootfs=${dir}`, `--path.sysfs=${dir}/sys`, `--path.procfs=${dir}/proc`];
  const execute = (...flags) => run(`${dir}/batchsight`, [...args, ...flags], options);
  const serve = async (...flags) => {
    const server = await startServer(t, `${dir}/batchsight`, [...args, '--poll.interval=100ms', ...flags], options);
    const scrape = async () => parseMetrics(await get(`${server.url}/metrics`));
    const expect = (name, labels, value) => eventually(name, async () => assert.equal((await scrape()).value(name, labels), value));
    return { url: server.url, scrape, expect };
  };
  return { dir, stood, execute, serve, once: async (...flags) => parseMetrics((await execute('--once', ...flags)).stdout) };
}

test('a node with no meter, card or mount has no such series, and its sources are up without a warning', async (t) => {
  const node = makeNode(t, { tools: { ipmitool: DCMI } });
  const page = await node.once();
  assert.doesNotMatch(page.text, /^hpc_/m);
  for (const source of ['energy', 'xid', 'storage']) {
    assert.deepEqual([page.value('batchsight_source_up', { source }), page.value('batchsight_source_warning', { source })], [1, 0]);
  }
  assert.deepEqual(node.stood.calls('ipmitool'), []);
});

test('meters and storage count from 0, and follow the kernel', async (t) => {
  const nfs = (read) => nfsMounts(['/home/alice', '/home/bob'].map((point) => ({ server: 'nas', path: point, minor: 50, read })));
  const mounts = (read) => ({ 'proc/self/mountinfo': nfs(read).mountinfo, 'proc/self/mountstats': nfs(read).mountstats });
  const sys = { ...raplZone('0', 'package-0', 262_100), [`${LLITE}/stats`]: lustreStats({ read: 500 }) };
  const node = makeNode(t, { sys, files: mounts(1000), tools: { ipmitool: DCMI } });
  const server = await node.serve('--energy.ipmi');
  await server.expect('hpc_host_energy_joules_total', { meter: 'rapl' }, 0);
  await server.expect('hpc_host_storage_read_bytes_total', { type: 'nfs' }, 0);

  writeTree(`${node.dir}/sys`, { ...raplZone('0', 'package-0', 56), [`${LLITE}/stats`]: lustreStats({ read: 570 }) });
  writeTree(node.dir, mounts(1300));
  await server.expect('hpc_host_energy_joules_total', { meter: 'rapl' }, 44 + 56);
  await server.expect('hpc_host_storage_read_bytes_total', { type: 'nfs', storage: 'nas' }, 300);
  await server.expect('hpc_host_storage_read_bytes_total', { type: 'lustre', storage: 'scratch' }, 70);
  await eventually('300 W', async () => {
    const page = await server.scrape();
    const ipmi = (name) => page.value(`hpc_host_${name}_total`, { meter: 'ipmi' });
    assert.equal((ipmi('energy_joules') / ipmi('metered_seconds')).toFixed(3), '300.000');
  });
  const { text } = await server.scrape();
  assert.doesNotMatch(text, /alice|bob/);
  assert.equal(await lintMetrics(text), '');
});

test('what needs a permission has no series, fails nothing, and is named with a remedy that is shipped', async (t) => {
  const node = makeNode(t, {
    sys: { ...raplZone('0', 'package-0', 5), [`${LLITE}/stats`]: lustreStats({ read: 1 }), 'fs/lustre/llite/scratch-ffff900dc5ae6800/uuid': '' },
    cards: [{ address: '0000:3b:00.0', uuid: 'GPU-volta' }],
    tools: { ipmitool: 'echo "Could not open device at /dev/ipmi0 or /dev/ipmi/0: No such file or directory" >&2; exit 1' },
  });
  for (const file of ['sys/class/powercap/intel-rapl:0/energy_uj', `sys/${LLITE}/stats`, 'dev/kmsg']) fs.chmodSync(`${node.dir}/${file}`, 0);
  const check = await node.execute('--check', '--energy.ipmi');
  assert.equal(check.status, 0, check.stdout);
  const server = await node.serve('--energy.ipmi');
  for (const source of ['energy', 'xid', 'storage']) await server.expect('batchsight_source_up', { source }, 1);
  assert.doesNotMatch((await server.scrape()).text, /^hpc_(host|gpu_xid)/m);
  const status = await get(server.url);
  for (const file of fs.readdirSync(path.join(root, 'packaging/permissions'))) {
    assert.ok(check.stdout.includes(`permissions/${file}`) && status.includes(file), file);
  }
});

test('activity comes from NVML, for cards and for MIG slices', async (t) => {
  const cards = [
    { address: '0000:17:00.0', uuid: 'GPU-hopper-a' },
    { address: '0000:31:00.0', uuid: 'GPU-hopper-b', instances: [5, 13] },
    { address: '0000:b1:00.0', uuid: 'GPU-volta' },
  ];
  const node = makeNode(t, { cards });
  const page = await node.once();
  const series = (name) => page.select(`hpc_gpu_${name}`).map(({ labels, value }) => `${labels.gpu}/${labels.mig ?? ''}=${value}`).sort();
  // See tests/scrapers/gpu/fake_nvml.cc.
  assert.deepEqual(series('sm_active_ratio'), ['0/=0.0075', '1/0=0.05', '1/1=0.13']);
  assert.deepEqual(series('tensor_active_ratio'), ['0/=0.25']);
  assert.deepEqual(series('memory_bandwidth_ratio'), ['0/=0.5', '1/0=0.5', '1/1=0.5']);
  assert.deepEqual(series('energy_joules_total'), ['0/=0', '1/=0', '2/=0']);
  assert.equal(page.value('hpc_gpu_mig_info', { gpu: '1', mig: '1', card_uuid: 'GPU-hopper-b', gpu_instance: '13' }), 1);
  assert.equal(await lintMetrics(page.text), '');
  assert.deepEqual((await node.once('--no-gpu.activity')).select('hpc_gpu_sm_active_ratio'), []);
});

test("a card's energy follows the driver's counter", async (t) => {
  const card = { address: '0000:17:00.0', uuid: 'GPU-volta' };
  const withoutPower = `echo '${nvidiaSmi([card]).replace('200.00 W', 'N/A')}'`;
  const node = makeNode(t, { cards: [card], tools: { 'nvidia-smi': withoutPower }, files: { millijoules: 9_000_000 } });
  const server = await node.serve();
  await server.expect('hpc_gpu_energy_joules_total', { gpu: '0' }, 0);
  writeTree(node.dir, { millijoules: 9_750_000 });
  await server.expect('hpc_gpu_energy_joules_total', { gpu: '0' }, 750);
});

test('a driver that hangs or crashes costs only the child process and its figures', async (t) => {
  for (const uuid of ['GPU-hangs', 'GPU-crashes']) {
    const node = makeNode(t, { cards: [{ address: '0000:17:00.0', uuid }] });
    const page = await node.once('--poll.timeout=3s');
    assert.deepEqual(['up', 'warning'].map((name) => page.value(`batchsight_source_${name}`, { source: 'gpu' })), [1, 1]);
    assert.deepEqual([page.value('hpc_gpu_utilization_ratio'), page.value('hpc_gpu_sm_active_ratio')], [1, undefined]);
    const pid = fs.readFileSync(`${node.dir}/pid`, 'utf8');
    assert.ok(pid > 0 && !fs.existsSync(`/proc/${pid}`), pid);
  }
});

test('an XID error names its job after the job has gone and the driver has failed', async (t) => {
  const node = makeNode(t, {
    cards: [{ address: '0000:17:00.0', uuid: 'GPU-volta-a' }, { address: '0000:31:00.0', uuid: 'GPU-volta-b' }],
    files: { [`${JOB}/cpu.stat`]: 'usage_usec 1\n', [`${JOB}/cgroup.procs`]: '10\n', 'proc/10/environ': 'SLURM_JOB_ID=7\0SLURM_JOB_GPUS=1\0' },
  });
  const server = await node.serve();
  const lost = { gpu: '1', xid: '79' };
  await server.expect('hpc_gpu_xid_errors_total', lost, 0);
  await server.expect('hpc_gpu_job_info', { gpu: '1', job_id: '7' }, 1);
  node.stood.set('nvidia-smi', 'echo "no driver" >&2; exit 9');
  await server.expect('batchsight_source_up', { source: 'gpu' }, 0);

  fs.appendFileSync(`${node.dir}/dev/kmsg`, xidRecord('0000:31:00', 79));
  await server.expect('hpc_gpu_xid_errors_total', lost, 1);
  fs.rmSync(`${node.dir}/${JOB}`, { recursive: true });
  await waitFor('the end of the job', async () => (await server.scrape()).select('hpc_job_node_processes').length === 0);
  const page = await server.scrape();
  assert.ok(Math.abs(page.value('hpc_gpu_xid_last_timestamp_seconds', { ...lost, job_id: '7' }) - Date.now() / 1000) < 120);
  assert.equal(page.sum('hpc_gpu_xid_errors_total'), 1);
  assert.doesNotMatch(page.text, /secret-program/);
});

test("the simulator's counters never fall, and a card's energy is the integral of its power", async (t) => {
  const now = Number(AFTERNOON.BATCHSIGHT_SIM_TIME);
  const cluster = await installCluster(tempDir(t), { name: 'simulated', scheduler: 'slurm', seed: 1, nodes: 48 });
  const pages = [];
  for (const offset of [0, 1, 600, 7200]) pages.push(parseMetrics(await cluster.ask(now + offset, 'node-role')));
  const last = new Map();
  for (const { name, labels, value } of pages.flatMap(({ samples }) => samples)) {
    if (!/(energy|metered|storage|xid).*_total$/.test(name)) continue;
    const key = name + JSON.stringify(labels);
    assert.ok(value >= (last.get(key) ?? 0), key);
    last.set(key, value);
  }
  for (const { labels, value } of pages[0].select('hpc_gpu_power_watts')) {
    const [before, after] = pages.map((page) => page.value('hpc_gpu_energy_joules_total', labels));
    assert.ok(Math.abs(after - before - value) < 0.1, JSON.stringify(labels));
  }
  assert.deepEqual(new Set(pages[0].select('hpc_host_energy_joules_total').map(({ labels }) => labels.meter)), new Set(['rapl', 'acpi', 'cray', 'ipmi']));
  assert.ok(pages[0].sum('hpc_gpu_xid_errors_total') > 0);
});
