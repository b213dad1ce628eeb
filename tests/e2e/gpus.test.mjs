// The node role's `gpu` source, with stand-ins that print published or made-up output.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { runBatchsight } from './support/batchsight.mjs';
import { shellQuote, standIns, tempDir, tempFile } from './support/files.mjs';
import { parseMetrics } from './support/metrics.mjs';
import { lintMetrics } from './support/monitoring.mjs';
import { root } from './support/paths.mjs';

const MiB = 2 ** 20;
const none = undefined;
const corpus = path.join(root, '../shared/corpus/node-public');
// In place of a file's text: reading that file never ends.
const HANGS = Symbol('hangs');
const cat = (file) => `cat ${shellQuote(file)}`;

async function poll(t, tools, files = {}, flags = []) {
  const node = tempDir(t);
  for (const [name, text] of Object.entries({ 'sys/fs/cgroup/cgroup.controllers': 'cpu\n', 'proc/stat': '', 'dev/nvidiactl': '', ...files })) {
    fs.mkdirSync(path.dirname(path.join(node, name)), { recursive: true });
    if (text === HANGS) execFileSync('mkfifo', [path.join(node, name)]);
    else fs.writeFileSync(path.join(node, name), text);
  }
  const args = ['node', '--once', '--no-collector.host', '--no-collector.filesystem', `--path.rootfs=${node}`,
    `--path.sysfs=${node}/sys`, `--path.procfs=${node}/proc`, ...flags];
  const env = { PATH: standIns(t, tools).bin };
  const { stdout, stderr } = await runBatchsight(args, { env });
  const page = parseMetrics(stdout);
  const check = () => runBatchsight(args.map((arg) => arg.replace('--once', '--check')), { env });
  return { ...page, stderr, check, up: page.value('batchsight_source_up', { source: 'gpu' }) };
}

const COLUMNS = ['utilization_ratio', 'memory_used_bytes', 'memory_bytes', 'power_watts', 'power_limit_watts',
  'temperature_celsius', 'clock_hertz', 'memory_clock_hertz', 'ecc_uncorrected_errors_total'];
// It announces four cards, and describes the one with the second device file.
const TRIMMED = 'nvidia-xml/a100-sxm4-v12.xml';
// Cards and slices, then the first card's model and COLUMNS, as the files state them.
const SAMPLES = {
  'nvidia-xml/quadro-p400.xml': [1, 'Quadro P400', 0, 0, 1998 * MiB, none, none, 33, 139e6, 405e6, none],
  'nvidia-xml/tesla-t4.xml': [1, 'Tesla T4', 0, 1032 * MiB, 15360 * MiB, 26.78, 70, 40, 585e6, 5000e6, 0],
  'nvidia-xml/quadro-p2000-v12.xml': [1, 'Quadro P2000', 0, MiB, 5120 * MiB, 4.61, 75, 34, 139e6, 405e6, none],
  [TRIMMED]: [8, 'NVIDIA A100-SXM4-80GB', none, 4 * 12 * MiB, 4 * 19968 * MiB, 67.03, 500, 27, 1275e6, 1593e6, 0],
  'nvidia-xml/multi-gpu-mig-vgpu.xml': [14, 'NVIDIA A100-PCIE-40GB'],
  'nvidia-xml/rtx-3060-v12.xml': [1, 'NVIDIA GeForce RTX 3060', 0, 116 * MiB, 12288 * MiB, 11.6, 170, 42, 210e6, 405e6, none],
  'nvidia-xml/rtx-3080-v13.xml': [1, 'NVIDIA GeForce RTX 3080', 0.65, 9184 * MiB, 10240 * MiB, 139.62, 320, 27, 1950e6, 9251e6, none],
  'nvidia-xml/rtx-4000-sff-ada-v13.xml': [1, 'NVIDIA RTX 4000 SFF Ada Generation', 0, 3534 * MiB, 20475 * MiB, 8.81, 70, 38, 210e6, 405e6, none],
  'rocm-smi/mi100_rocm571.json': [6, 'Arcturus GL-XL [Instinct MI100]', 0, 6782976, 34342961152, 39, 290, 31, 300e6, 1200e6],
  'rocm-smi/mi100_rocm602.json': [4, 'Arcturus GL-XL [Instinct MI100]', 0, 6750208, 34342961152, 36, 290, 53, 300e6, 1200e6],
  'rocm-smi/rx6700xt_rocm430.json': [1, '0x73df', 0, 1622728704, 12868124672, 6, 211, 45, 500e6, 96e6],
  'rocm-smi/rx6700xt_rocm612.json': [1, 'Navi 22 [Radeon RX 6700/6700 XT / 6800M]', 0, 1572745216, 12868124672, 6, 211, 45, 0, 96e6],
  'rocm-smi/vega-20-WKS-GL-XE.json': [1, 'Radeon Instinct MI50 32GB', 0, 10850304, 34342961152, 26, 225, 36, 1725e6, 1000e6],
};

for (const [name, [count, model, ...values]] of Object.entries(SAMPLES)) {
  const file = path.join(corpus, name);
  test(`reads ${name}`, { skip: !fs.existsSync(file) && `no public sample ${name}` }, async (t) => {
    const page = await poll(t, { [name.startsWith('rocm') ? 'rocm-smi' : 'nvidia-smi']: cat(file) });
    assert.equal(page.sum('hpc_gpu_info'), count);
    const gpu = name === TRIMMED ? '1' : '0';
    assert.equal(page.value('hpc_gpu_info', { gpu, mig: none, model }), 1);
    COLUMNS.forEach((column, i) => assert.equal(page.sum(`hpc_gpu_${column}`, { gpu }), values[i], column));
    assert.equal(page.sum('hpc_gpu_fault') ?? 0, name === TRIMMED ? 3 : 0);
    assert.equal(page.sum('hpc_gpu_throttled') ?? 0, 0);
  });
}

const tag = (name, ...parts) => `<${name}>${parts.join('\n')}</${name}>\n`;
const processes = (pid, ...place) =>
  tag('processes', tag('process_info', ...place, tag('pid', pid), tag('process_name', 'a<b&</process_name><c')));
const card = (minor, ...parts) =>
  tag('gpu', tag('uuid', `GPU-${minor}a`), tag('minor_number', minor), tag('utilization', tag('gpu_util', '0 %')), ...parts);
const nvidia = (t, ...cards) => cat(tempFile(t, 'smi.xml', tag('nvidia_smi_log', ...cards)));
const job = (id, pid, variable = 'HOME=/') => ({
  [`sys/fs/cgroup/system.slice/slurmstepd.scope/job_${id}/cpu.stat`]: 'usage_usec 1\n',
  [`sys/fs/cgroup/system.slice/slurmstepd.scope/job_${id}/cgroup.procs`]: `${pid}\n`,
  [`proc/${pid}/environ`]: `SLURM_JOB_ID=${id}\0${variable}\0`,
});
const owners = (page) => page.select('hpc_gpu_job_info').map(({ labels }) => `${labels.gpu}/${labels.mig ?? ''}=${labels.job_id}`);

test('a GPU belongs to the job that was given it, and otherwise to the job on it', async (t) => {
  const smi = nvidia(t, card(0), card(1, processes(20)), card(2, processes(20)), card(3, processes(99)));
  const page = await poll(t, { 'nvidia-smi': smi }, { ...job(7, 10, 'SLURM_JOB_GPUS=0,1'), ...job(8, 20) });
  assert.deepEqual(owners(page), ['0/=7', '1/=7', '2/=8']);
  assert.equal(page.value('hpc_gpu_utilization_ratio', { gpu: '0' }), 0);
  assert.equal(await lintMetrics(page.text), '');
});

test("a number means the device file, unless processes show that it is the tool's index", async (t) => {
  const given = job(7, 10, 'SLURM_JOB_GPUS=0');
  assert.deepEqual(owners(await poll(t, { 'nvidia-smi': nvidia(t, card(1), card(0)) }, given)), ['1/=7']);
  assert.deepEqual(owners(await poll(t, { 'nvidia-smi': nvidia(t, card(1, processes(10)), card(0)) }, given)), ['0/=7']);
});

const list = path.join(corpus, 'nvidia-csv/h100-mig-590/list.txt');
test('MIG slices are named by nvidia-smi -L', { skip: !fs.existsSync(list) && 'no public sample list.txt' }, async (t) => {
  const place = (index) => tag('gpu_instance_id', index + 5) + tag('compute_instance_id', 0);
  const slices = tag('mig_devices', ...[0, 1, 2].map((index) => tag('mig_device', tag('index', index), place(index))));
  const xml = nvidia(t, card(0, tag('product_name', 'H100'), slices, processes(20, place(2))));
  const uuid = 'MIG-00000001-0000-0000-0000-000000000001';
  const page = await poll(t, { 'nvidia-smi': `if [ "$1" = -L ]; then ${cat(list)}; else ${xml}; fi` },
    { ...job(7, 10, `SLURM_JOB_GPUS=0\0CUDA_VISIBLE_DEVICES=${uuid}`), ...job(8, 20) });
  assert.equal(page.value('hpc_gpu_info', { mig: '1', uuid, model: 'H100 MIG 2g.20gb' }), 1);
  assert.deepEqual(owners(page), ['0/1=7', '0/2=8']);
});

test('processes tie AMD cards to jobs', async (t) => {
  const smi = `if [ "$1" = --showpidgpus ]; then printf 'PID 20 is using 1 DRM device(s):\\n1 \\n===\\n';
    else echo '{"card0": {}, "card1": {"GPU use (%)": "50"}}'; exit 2; fi`;
  const page = await poll(t, { 'rocm-smi': smi }, job(8, 20));
  assert.deepEqual(owners(page), ['1/=8']);
  assert.equal(page.value('hpc_gpu_utilization_ratio'), 0.5);
});

test('faults, throttling and ECC errors show', async (t) => {
  const page = await poll(t, { 'nvidia-smi': nvidia(t,
    card(0, tag('gpu_recovery_action', 'Reset'), tag('remapped_rows', tag('remapped_row_failure', 'Yes')),
      tag('clocks_event_reasons', tag('clocks_event_reason_hw_thermal_slowdown', 'Active')),
      tag('ecc_errors', tag('volatile', tag('sram_uncorrectable_parity', 2), tag('dram_uncorrectable', 3), tag('dram_correctable', 7)))),
    card(1, tag('temperature', tag('gpu_temp', 'Unknown Error')))) });
  assert.deepEqual(page.select('hpc_gpu_fault').map(({ labels, value }) => `${labels.gpu} ${labels.fault} ${value}`),
    ['0 remap_failed 1', '0 reset_required 1', '1 unresponsive 1']);
  assert.equal(page.value('hpc_gpu_throttled', { reason: 'hardware_thermal' }), 1);
  assert.equal(page.value('hpc_gpu_ecc_uncorrected_errors_total'), 5);
  assert.equal(page.value('hpc_gpu_ecc_corrected_errors_total'), 7);
});

test('a node without cards is healthy, and one whose tool fails is not', async (t) => {
  const broken = { 'nvidia-smi': 'echo "no driver"; exit 9' };
  const bus = { 'sys/bus/pci/devices/a/vendor': '0x10de\n', 'sys/bus/pci/devices/a/class': '0x030200\n' };
  assert.equal((await poll(t, {})).up, 1);
  assert.equal((await poll(t, broken)).up, 1);
  const failed = await poll(t, broken, bus);
  assert.equal(failed.up, 0);
  assert.match(failed.stderr, /nvidia-smi exited 9: no driver/);
  assert.equal((await poll(t, { 'nvidia-smi': 'echo "<nvidia_smi_log><gpu></gpu>"' })).up, 0);
  assert.equal((await poll(t, { 'nvidia-smi': 'sleep 600' }, {}, ['--poll.timeout=1s'])).up, 0);
});

const inDirectory = (directory, files) => Object.fromEntries(Object.entries(files).map(([name, text]) => [`${directory}/${name}`, `${text}\n`]));
const onBus = (address, vendor, files = {}) => inDirectory(`sys/bus/pci/devices/${address}`, { vendor, class: '0x030200', ...files });

test('a card that nothing can read fails the source, and the check says why', async (t) => {
  for (const [vendor, why] of [['0x10de', /NVIDIA.*nvidia-smi is not on PATH/], ['0x1002', /AMD.*amdgpu driver/], ['0x8086', /Intel/]]) {
    const page = await poll(t, {}, onBus('0000:3b:00.0', vendor));
    assert.equal(page.up, 0);
    const { status, stdout } = await page.check();
    assert.equal(status, 1);
    assert.match(stdout, /^PROBLEM +source gpu: .*0000:3b:00\.0/m);
    assert.match(stdout, why);
  }
  const notForJobs = { ...onBus('0000:00:02.0', '0x8086'), ...onBus('0000:3b:00.0', '0x10de', { uevent: 'DRIVER=vfio-pci' }) };
  assert.equal((await poll(t, {}, notForJobs)).up, 1);
});

test('a card on the bus that its tool leaves out, and a GPU that matches no card, show', async (t) => {
  const files = { ...onBus('0000:10:00.0', '0x10de'), ...onBus('0000:11:00.0', '0x10de'), ...job(7, 10, 'SLURM_JOB_GPUS=1') };
  const page = await poll(t, { 'nvidia-smi': nvidia(t, card(0).replace('<gpu>', '<gpu id="00000000:10:00.0">')) }, files);
  assert.equal(page.value('batchsight_source_warning', { source: 'gpu' }), 1);
  assert.equal(page.value('batchsight_gpus_unmatched'), 1);
  const { stdout } = await page.check();
  assert.match(stdout, /^warning +source gpu: the NVIDIA card at 0000:11:00\.0 is not read/m);
  assert.match(stdout, /^warning +job 7 was given a GPU that matches no card/m);
});

test('a card that nvidia-smi cannot reach has a fault, and the others keep their numbers', async (t) => {
  // The device files are in reverse, so they do not tell.
  const at = (bus, minor) => card(minor).replace('<gpu>', `<gpu id="00000000:${bus}:00.0">`);
  const xml = nvidia(t, tag('attached_gpus', 3), at('1A', 2), at('3C', 0));
  const complaint = (which) => `echo 'Unable to determine the device handle for GPU${which}: Unknown Error'`;
  const bus = Object.assign({}, ...['1a', '2b', '3c'].map((each) => onBus(`0000:${each}:00.0`, '0x10de')));
  for (const [smi, files] of [[`${complaint('1')}; ${xml}`], [`${complaint(' 0000:2B:00.0')} >&2; ${xml}; exit 255`], [xml, bus]]) {
    const page = await poll(t, { 'nvidia-smi': smi }, files);
    assert.equal(page.value('hpc_gpu_fault', { gpu: '1', fault: 'unresponsive' }), 1, page.stderr);
    assert.equal(page.value('hpc_gpu_info', { gpu: '2', uuid: 'GPU-0a' }), 1);
    assert.equal(page.value('batchsight_records_skipped_total', { source: 'gpu' }), 1);
  }
  assert.equal((await poll(t, { 'nvidia-smi': xml })).up, 0);
});

const amdCard = (address, render, files) =>
  onBus(address, '0x1002', { device: '0x74a1', gpu_busy_percent: 0, [`drm/renderD${render}/dev`]: '', ...files });
const computeNode = (number, location, render) => inDirectory(`sys/class/kfd/kfd/topology/nodes/${number}`,
  { gpu_id: 100 + number, properties: `location_id ${location}\ndomain 0\ndrm_render_minor ${render}` });

test('AMD cards are read from sysfs, with no tool', async (t) => {
  const sensors = inDirectory('hwmon/hwmon4', { power1_input: 310e6, power1_cap: 750e6, temp2_label: 'junction', temp2_input: 61000,
    temp3_label: 'mem', temp3_input: 48000, freq1_label: 'sclk', freq1_input: 2100e6, freq2_label: 'mclk', freq2_input: 1300e6 });
  const page = await poll(t, {}, {
    ...amdCard('0000:05:00.0', 129, { product_name: 'AMD Instinct MI300X OAM', unique_id: '001f', gpu_busy_percent: 57,
      mem_info_vram_used: MiB, mem_info_vram_total: 8 * MiB, 'ras/umc_err_count': 'ue: 2\nce: 5', ...sensors }),
    ...amdCard('0000:26:00.0', 128), ...computeNode(1, 0x2600, 128), ...computeNode(2, 0x500, 129),
    ...inDirectory('sys/class/kfd/kfd/proc/20', { vram_101: 0, vram_102: MiB }),
    ...job(7, 10, 'SLURM_JOB_GPUS=0'), ...job(8, 20),
  });
  assert.equal(page.value('batchsight_source_warning', { source: 'gpu' }), 0, page.stderr);
  assert.equal(page.value('hpc_gpu_info', { gpu: '0', model: 'AMD Instinct MI300X OAM', uuid: '0x1f' }), 1);
  assert.deepEqual(COLUMNS.map((column) => page.value(`hpc_gpu_${column}`, { gpu: '0' })), [0.57, MiB, 8 * MiB, 310, 750, 61, 2100e6, 1300e6, 2]);
  assert.equal(page.value('hpc_gpu_power_watts', { gpu: '1' }), none);
  assert.deepEqual(owners(page), ['0/=8', '1/=7']);
});

test('an amdgpu driver that hangs fails the source, and the node role still ends', async (t) => {
  const files = { ...amdCard('0000:05:00.0', 128), 'sys/bus/pci/devices/0000:05:00.0/gpu_busy_percent': HANGS };
  const page = await poll(t, {}, files, ['--poll.timeout=1s']);
  assert.equal(page.up, 0);
  assert.match(page.stderr, /cannot read the amdgpu driver's files: .* gave no answer within 1 s/);
});

test('a number names no AMD card while another card is lost or not read', async (t) => {
  const second = { ...amdCard('0000:26:00.0', 129), ...computeNode(1, 0x2600, 129), ...job(7, 10, 'SLURM_JOB_GPUS=0') };
  const lost = await poll(t, {}, { ...onBus('0000:05:00.0', '0x1002'), ...second });
  assert.equal(lost.value('hpc_gpu_fault', { gpu: '0', fault: 'unresponsive' }), 1);
  const unread = await poll(t, {}, { ...onBus('0000:05:00.0', '0x10de'), ...second });
  assert.equal(unread.value('hpc_gpu_info', { gpu: 'amd0' }), 1);
  for (const page of [lost, unread]) assert.deepEqual([owners(page), page.value('batchsight_gpus_unmatched')], [[], 1]);
});

test("an AMD card's partitions are slices, which a number does not name", async (t) => {
  const page = await poll(t, {}, { ...amdCard('0000:05:00.0', 128), ...computeNode(1, 0x500, 128), ...computeNode(2, 0x501, 129),
    'sys/class/kfd/kfd/proc/20/vram_102': '4096\n', ...job(7, 10, 'SLURM_JOB_GPUS=0'), ...job(8, 20) });
  assert.deepEqual(owners(page), ['0/1=8']);
  assert.equal(page.value('batchsight_gpus_unmatched'), 1);
});
