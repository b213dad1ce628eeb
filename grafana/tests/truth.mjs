// What the simulated schedulers themselves print, read without the exporter.
import assert from 'node:assert/strict';
import { parseMetrics } from '../../tests/e2e/support/metrics.mjs';

export const near = (actual, expected, tolerance, what) =>
  assert.ok(Math.abs(actual - expected) <= tolerance * expected, `${what}: ${actual} is not ${expected}`);
export const sum = (numbers) => numbers.reduce((total, number) => total + Number(number), 0);
const lines = (text) => text.trim().split('\n');
const stamp = (time) => new Date(1000 * time).toISOString().slice(0, 19);

/** Unfinished jobs as `{id, state, queue, user, cpus, tasks}`, where the state is running or pending. */
export async function listedJobs({ slurm, lsf }, time) {
  const ofSlurm = lines(
    await slurm.ask(time, 'squeue', '-O', 'JobID:|,State:|,Partition:|,UserName:|,NumCPUs:|,ArrayTaskID:'),
  )
    .map((line) => line.split('|'))
    .filter(([, state]) => ['RUNNING', 'PENDING'].includes(state))
    .map(([id, state, queue, user, cpus, range]) => {
      const [first, last = first] = range.split('%')[0].split('-').map(Number);
      return {
        id,
        state: state.toLowerCase(),
        queue,
        user,
        cpus: Number(cpus),
        tasks: last - first + 1 || 1,
        isTask: range !== 'N/A',
      };
    });
  const states = { RUN: 'running', PEND: 'pending', PSUSP: 'pending' };
  const ofLsf = JSON.parse(await lsf.ask(time, 'bjobs')).RECORDS.map((job) => ({
    id: job.JOBID,
    state: states[job.STAT],
    queue: job.QUEUE,
    user: job.USER,
    cpus: Number(job.NREQ_SLOT),
    tasks: 1,
    isTask: job.JOBINDEX !== '0',
    group: job.JOB_GROUP,
  }));
  return { [slurm.name]: ofSlurm, [lsf.name]: ofLsf };
}

/** The Slurm cluster's nodes as `{name, state, cpus, allocated, load, freeGpus, model}`. */
export async function slurmNodes({ slurm }, time) {
  return lines(await slurm.ask(time, 'scontrol', 'show', 'node')).map((line) => {
    const field = (key) => new RegExp(`\\b${key}=(\\S+)`).exec(line)[1];
    const [, model, gpus = 0] = field('Gres').split(':');
    return {
      name: field('NodeName'),
      state: field('State'),
      cpus: Number(field('CPUTot')),
      allocated: Number(field('CPUAlloc')),
      load: Number(field('CPULoad')) || 0,
      model,
      freeGpus: model ? gpus - parseInt(field('GresUsed').split(':')[2]) : 0,
    };
  });
}

/** A function from the heading of one of sdiag's sections, and a label in it, to that figure. */
export async function diagnostics({ slurm }, time) {
  const sections = (await slurm.ask(time, 'sdiag')).split('\n\n');
  return (heading, label) => parseInt(sections.find((text) => text.startsWith(heading)).split(`\t${label}:`)[1]);
}

/** Hours of CPUs that each group's jobs held from `from` until `to`, by sacct two days later. */
export async function cpuHoursByGroup({ slurm }, from, to) {
  const later = to + 2 * 86400;
  const flags = ['-S', stamp(from), '-E', stamp(later), '--delimiter', '|', '-o', 'Group,Start,End,AllocTRES'];
  const hours = {};
  for (const line of lines(await slurm.ask(later, 'sacct', ...flags)).slice(1)) {
    const [group, start, end, resources] = line.split('|');
    const seconds = Math.min(end, to) - Math.max(start, from);
    if (group && seconds > 0) hours[group] = (hours[group] ?? 0) + (seconds / 3600) * /cpu=(\d+)/.exec(resources)[1];
  }
  return hours;
}

/** The last job to end by `before` whose sacct line, `JobID|State|End|AllocTRES`, matches. */
export async function lastEnded({ slurm, from, to }, pattern, before = to - 600) {
  const flags = ['-S', stamp(from), '-E', stamp(to), '--delimiter', '|', '-o', 'JobID,State,End,AllocTRES'];
  const ended = lines(await slurm.ask(to, 'sacct', ...flags))
    .filter((line) => /^\d+\|/.test(line) && pattern.test(line))
    .map((line) => line.split('|'))
    .filter(([, , end]) => end <= before);
  return ended.sort((a, b) => b[2] - a[2])[0][0];
}

/** The whole cards that a job holds and does not use, each as the labels of its hpc_gpu_job_info. */
export async function unusedGpus({ slurm }, time) {
  const page = await slurm.ask(time, 'node-role');
  return [...page.matchAll(/^hpc_gpu_job_info\{((.*),job_id="\d+")\}/gm)]
    .filter(([, , card]) => page.includes(`hpc_gpu_utilization_ratio{${card}} 0\n`))
    .map(([, labels]) => labels);
}

/** The Slurm jobs that ran and ended from `from` until `to`, as `{id, submit, start, end}`. */
export async function endedJobs({ slurm }, from, to) {
  const flags = ['-S', stamp(from), '-E', stamp(to), '--delimiter', '|', '-o', 'JobID,Submit,Start,End'];
  return lines(await slurm.ask(to, 'sacct', ...flags))
    .map((line) => line.split('|'))
    .map(([id, ...times]) => ({ id, submit: Number(times[0]), start: Number(times[1]), end: Number(times[2]) }))
    .filter(({ id, start, end }) => /^[\d_]+$/.test(id) && start > 0 && end > from && end <= to);
}

/** The nodes' counters: a meter of the whole node if there is one, and otherwise RAPL and the cards. */
async function energyCounters(slurm, time) {
  const page = parseMetrics(await slurm.ask(time, 'node-role'));
  const wholeNodes = page.select('hpc_host_energy_joules_total').filter(({ labels }) => labels.meter !== 'rapl');
  const parts = [...page.select('hpc_host_energy_joules_total'), ...page.select('hpc_gpu_energy_joules_total')].filter(
    ({ labels }) => !wholeNodes.some((whole) => whole.labels.node === labels.node),
  );
  return new Map([...wholeNodes, ...parts].map(({ labels, value }) => [JSON.stringify(labels), value]));
}

/** In steps, since a node's counters start again when it reboots. */
export async function meteredJoules({ slurm }, from, to) {
  let [joules, before] = [0, await energyCounters(slurm, from)];
  for (let time = from + 1200; time <= to; time += 1200) {
    const after = await energyCounters(slurm, time);
    for (const [key, value] of after) joules += value >= before.get(key) ? value - before.get(key) : value;
    before = after;
  }
  return joules;
}
