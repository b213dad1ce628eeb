// A real systemd as process 1 of a scratch root. It starts only its journal and the units asked for,
// and has a cgroup and a /dev of its own and a read-only /sys, so it cannot change this machine.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { shellQuote, tempDir } from './files.mjs';
import { defer, waitFor } from './lifetime.mjs';
import { output } from './processes.mjs';

const BOOT = `set -e
umount --lazy dev proc sys
mount -t proc proc proc
mount --bind -o ro proc/sys proc/sys
mount -t sysfs -o ro sysfs sys
mount -t cgroup2 cgroup2 sys/fs/cgroup
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
cp -a /dev/{null,zero,full,random,urandom,tty} dev
mkdir dev/pts dev/shm
mount -t devpts -o newinstance devpts dev/pts
ln -s pts/ptmx dev/ptmx
mount --move . /
exec env -i container=test /usr/sbin/chroot . /lib/systemd/systemd --unit=systemd-journald.service`;

async function newCgroup(t) {
  const [top] = (await output('findmnt', ['--noheadings', '--types=cgroup2', '--output=TARGET'])).split('\n');
  const [, own] = /^0::(.*)$/m.exec(fs.readFileSync('/proc/self/cgroup', 'utf8'));
  const cgroup = fs.mkdtempSync(path.join(top, own, 'batchsight-'));
  const remove = `echo 1 >"$0/cgroup.kill"
    while grep -q 'populated 1' "$0/cgroup.events"; do sleep 0.1; done
    find "$0" -depth -type d -delete`;
  defer(t, () => execFileSync('sh', ['-ec', remove, cgroup], { timeout: 60_000 }));
  return cgroup;
}

/** Boots `system`, a scratch root. Resolves to a function like its `shell`, which runs under that systemd. */
export async function bootSystemd(t, slurm, system) {
  // Debian's policy-rc.d in a container keeps packages from restarting their services.
  await system.shell('rm -rf /{etc,lib}/systemd/system/*.wants /usr/sbin/policy-rc.d; : >/etc/fstab');
  const cgroup = shellQuote(await newCgroup(t));
  const log = path.join(tempDir(t), 'log');
  const launcher = await slurm.shell(`cd ${shellQuote(system.top)} && echo $$ >${cgroup}/cgroup.procs || exit
    unshare --pid --mount --cgroup --ipc --uts --kill-child bash -c ${shellQuote(BOOT)} &>${shellQuote(log)} </dev/null &
    echo $!`);
  const shell = (line) =>
    slurm.shell(`nsenter --all --root --wd --target $(cat /proc/${launcher}/task/${launcher}/children) \\
      env -i PATH=/usr/local/bin:/usr/sbin:/usr/bin bash -euo pipefail -c ${shellQuote(line)} </dev/null`);
  await waitFor('systemd', () => shell('systemctl is-active systemd-journald')).catch((error) => {
    throw new Error(`${error.message}\n${fs.readFileSync(log, 'utf8')}`);
  });
  return shell;
}
