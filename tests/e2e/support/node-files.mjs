// What the kernel and NVIDIA's tool show on a node with meters, GPUs and shared storage.
import fs from 'node:fs';
import path from 'node:path';

/** Writes each `path: content` below `dir`. A reader never sees half a file. */
export function writeTree(dir, files) {
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(dir, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(`${file}.new`, String(content));
    fs.renameSync(`${file}.new`, file);
  }
}

// These two are relative to /sys.
export const raplZone = (number, name, joules) => ({
  [`class/powercap/intel-rapl:${number}/name`]: `${name}\n`,
  [`class/powercap/intel-rapl:${number}/max_energy_range_uj`]: '262144000000\n',
  [`class/powercap/intel-rapl:${number}/energy_uj`]: `${joules * 1e6}\n`,
});
export const nvidiaCard = (address) => ({
  [`bus/pci/devices/${address}/vendor`]: '0x10de\n',
  [`bus/pci/devices/${address}/class`]: '0x030200\n',
});

export const xidRecord = (address, code, pid = 1) =>
  `4,900,1000000,-;NVRM: Xid (PCI:${address}): ${code}, pid=${pid}, name=secret-program, Ch 00000008\n`;

const tag = (name, ...parts) => `<${name}>${parts.join('')}</${name}>`;

/** `nvidia-smi -q -x`. A card's `instances` are the GPU instances of its MIG slices. */
export function nvidiaSmi(cards) {
  const describe = ({ address, uuid, instances = [] }, minor) =>
    `<gpu id="0000${address}">${tag('uuid', uuid)}${tag('minor_number', minor)}` +
    tag('utilization', tag('gpu_util', instances.length > 0 ? 'N/A' : '100 %')) +
    tag('gpu_power_readings', tag('power_draw', '200.00 W')) +
    tag('mig_devices', ...instances.map((id, i) => tag('mig_device', tag('index', i), tag('gpu_instance_id', id)))) +
    '</gpu>';
  return tag('nvidia_smi_log', ...cards.map(describe));
}

/** The lines of NFS mounts in the two files of /proc. NFS 4.2 has some seventy calls. */
export function nfsMounts(mounts) {
  const unused = Array.from({ length: 68 }, (_, i) => `\t     CALL_${i}: 0 0 0 0 0 0 0 0 0\n`).join('');
  const info = ({ server, path: point, minor }) => `90 1 0:${minor} / ${point} rw shared:9 - nfs4 ${server}:${point} rw\n`;
  const stats = ({ server, path: point, read }) =>
    `device ${server}:${point} mounted on ${point} with fstype nfs4 statvers=1.1\n\topts:\trw,vers=4.2\n\tage:\t1000\n` +
    `\tbytes:\t1 2 3 4 ${read} 0 7 8\n\tper-op statistics\n\t        READ: 5 5 0 1 1 1 1 1 0\n${unused}\n`;
  return { mountinfo: mounts.map(info).join(''), mountstats: mounts.map(stats).join('') };
}

export const lustreStats = ({ read }) =>
  `snapshot_time             1700000000.123456789 secs.nsecs\nread_bytes                4 samples [bytes] 0 9 ${read} 81\n` +
  'open                      3 samples [usecs] 1 9 12 90\n';
