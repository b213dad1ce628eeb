import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

process.setMaxListeners(0);

/** A directory that is removed at exit. */
export function scratchDir() {
  const dir = fs.mkdtempSync(path.join(os.tmpdir(), 'batchsight-bench-'));
  process.on('exit', () => fs.rmSync(dir, { recursive: true, force: true }));
  return dir;
}

/** Runs a command to its end. CPU time includes its children's; memory is the largest process's. */
export function measure(command, args, options = {}) {
  const { status, stdout, stderr } = spawnSync('/usr/bin/time', ['-f', '%U %S %e %M', command, ...args], {
    encoding: 'utf8',
    maxBuffer: 2 ** 29,
    ...options,
  });
  if (status !== 0) throw new Error(`${command} ended with ${status}: ${stderr}`);
  const [user, system, wall, kib] = stderr.trim().split('\n').at(-1).split(' ').map(Number);
  return { stdout, cpu: +(user + system).toFixed(2), wall, mib: Math.round(kib / 1024) };
}

/** User and system time of a process's own threads, without the commands that it runs. */
export function cpuSeconds({ pid }) {
  const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  return (Number(fields[11]) + Number(fields[12])) / 100;
}

/** A figure of /proc/PID/status, such as VmHWM. */
export function mebibytes({ pid }, key) {
  return new RegExp(`^${key}:\\s+(\\d+)`, 'm').exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024;
}

export async function secondsOf(action) {
  const began = performance.now();
  await action();
  return (performance.now() - began) / 1000;
}

/** In place of a test's context, for helpers whose work may last until the exit. */
export const UNTIL_EXIT = { after() {} };
