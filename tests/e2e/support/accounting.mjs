// Torque accounting records made to order, and batchsight reading nothing else.
import assert from 'node:assert/strict';
import { runBatchsight } from './batchsight.mjs';
import { parseMetrics } from './metrics.mjs';
import { output } from './processes.mjs';

export const HOUR = 3600;
export const DAY = 24 * HOUR;
export const GIB = 2 ** 30;
export const seconds = (isoTime) => Date.parse(isoTime) / 1000;
export const now = () => Math.floor(Date.now() / 1000);

const clock = (time) =>
  [Math.floor(time / HOUR), Math.floor(time / 60) % 60, time % 60].map((part) => String(part).padStart(2, '0')).join(':');

/** An E record with the fields of Torque 6.1. Times are seconds, and memory is bytes. */
export function torqueRecord({ id, end, run = HOUR, wait = 60, cpus = 1, cpu = run, status = 0, ...rest }) {
  const { user = 'alice', group = 'physics', queue = 'batch', limit = 2 * run, memory = GIB, peak = GIB / 2, name = 'job' } = rest;
  const [, year, month, day, time] = /(\d+)-(\d+)-(\d+)T([\d:]+)/.exec(new Date(end * 1000).toISOString());
  const submit = end - run - wait;
  return (
    `${month}/${day}/${year} ${time};E;${id}.head.example.org;user=${user} group=${group} jobname=${name} queue=${queue} ` +
    `ctime=${submit} qtime=${submit} etime=${submit} start_count=1 start=${end - run} owner=${user}@head.example.org ` +
    `exec_host=node01/0-${cpus - 1} Resource_List.nodes=1:ppn=${cpus} Resource_List.mem=${memory / 1024}kb ` +
    `Resource_List.walltime=${clock(limit)} session=692 total_execution_slots=${cpus} unique_node_count=1 end=${end} ` +
    `Exit_status=${status} resources_used.cput=${cpu} resources_used.energy_used=0 resources_used.mem=${peak / 1024}kb ` +
    `resources_used.vmem=${peak / 1024}kb resources_used.walltime=${clock(run)}\n`
  );
}

export const torqueRecords = (jobs) => jobs.map((job, index) => torqueRecord({ id: index + 1, ...job })).join('');

const LIVE_SOURCES = ['jobs', 'nodes', 'queues', 'reservations', 'licenses', 'quotas', 'fairshare', 'scheduler', 'limits', 'priorities'];

/** The flags with which `serve` and `once` read only the accounting at `path`. */
export const accountingFlags = (path, scheduler = 'torque') => [
  `--scheduler=${scheduler}`,
  '--cluster=lab',
  `--accounting.path=${path}`,
  ...LIVE_SOURCES.map((name) => `--no-collector.${name}`),
];

/** The output of a run that must succeed. */
export async function printed(args, { env, ...options } = {}) {
  const { status, stdout, stderr } = await runBatchsight(args, { ...options, env: { TZ: 'UTC', ...env } });
  assert.equal(status, 0, stderr);
  return stdout;
}

export const readOnce = async (flags, options) => parseMetrics(await printed(['once', ...flags], options));
export const jsonReport = async (flags, options) =>
  JSON.parse(await printed(['report', '--format=json', ...flags], options));

/** Runs SQL on the ledger in `dir`, as an administrator might. */
export const sql = async (dir, text) => (await output('sqlite3', ['-cmd', '.timeout 10000', `${dir}/ledger.db`, text])).trim();

export function assertNear(actual, expected, tolerance = 1e-9) {
  assert.ok(Math.abs(actual - expected) <= tolerance * Math.abs(expected), `${actual} is not near ${expected}`);
}
