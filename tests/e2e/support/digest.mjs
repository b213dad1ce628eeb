// A ledger with a week of Torque jobs, and `batchsight digest` on it.
import fs from 'node:fs';
import path from 'node:path';
import { DAY, GIB, HOUR, accountingFlags, printed, seconds, torqueRecords } from './accounting.mjs';
import { runBatchsight } from './batchsight.mjs';
import { tempDir, tempFile } from './files.mjs';

export const MONDAY = seconds('2025-03-03T00:00:00Z');
export const WEEK = ['--from=2025-03-03', '--to=2025-03-10'];
export const NEXT_WEEK = ['--from=2025-03-10', '--to=2025-03-17'];

const tenHours = { run: 10 * HOUR, cpu: 10 * HOUR, memory: GIB, peak: GIB };

/** Each runs for ten hours on one CPU, whatever it holds. The first and the last make the records cover both weeks. */
export const JOBS = [
  { user: 'dave', group: 'chem', end: MONDAY - DAY },
  { user: 'alice', name: 'fit-1', cpus: 8, end: MONDAY + DAY },
  { user: 'alice', name: 'fit-2', cpus: 8, end: MONDAY + 2 * DAY },
  { user: 'alice', name: 'plot', cpus: 2, end: MONDAY + 3 * DAY },
  { user: 'bob', name: 'tidy', cpus: 4, end: MONDAY + 3 * DAY },
  { user: 'carol', group: 'chem', name: 'dock', cpus: 32, end: MONDAY + 4 * DAY },
  { user: 'carol', group: 'chem', name: 'later', cpus: 16, end: MONDAY + 8 * DAY },
  { user: 'dave', group: 'chem', end: MONDAY + 15 * DAY },
].map((job) => ({ ...tenHours, ...job }));

/** `digest(flags, config)` resolves like `run`, with `statuses` by user if it printed any. */
export async function ledgerOf(t, jobs = JOBS) {
  const dir = tempDir(t);
  fs.writeFileSync(path.join(dir, 'log'), torqueRecords(jobs));
  const ledger = path.join(dir, 'ledger');
  const storage = `--storage.path=${ledger}`;
  await printed(['once', ...accountingFlags(path.join(dir, 'log')), storage]);
  const digest = async (flags, { digest: own, ...rest } = {}, env = {}) => {
    const config = { digest: { from: 'Rechenzentrum Köln <hpc@example.org>', domain: 'example.org', ...own }, ...rest };
    const args = ['digest', storage, '--format=json', `--config.file=${tempFile(t, 'batchsight.yml', config)}`, ...flags];
    const result = await runBatchsight(args, { env: { TZ: 'UTC', ...env } });
    const { messages } = JSON.parse(result.stdout || '{"messages": []}');
    return { ...result, statuses: messages.map(({ user, status }) => `${user} ${status}`) };
  };
  return { dir, ledger, storage, digest };
}
