import path from 'node:path';
import { tempDir, tempFile } from './files.mjs';
import { parseMetrics } from './metrics.mjs';
import { built } from './paths.mjs';
import { get, output, run, startServer } from './processes.mjs';

// Nothing else is inherited, so that a test never finds this host's own scheduler.
export function isolated(env) {
  const sanitizerOptions = Object.entries(process.env).filter(([name]) => name.endsWith('SAN_OPTIONS'));
  return { ...Object.fromEntries(sanitizerOptions), PATH: '/nonexistent', ...env };
}

/** Runs batchsight to its end, with `env` as its whole environment. Resolves like `run`. */
export function runBatchsight(args, { env, wrapper = [], ...options } = {}) {
  const [command, ...rest] = [...wrapper, built('batchsight'), ...args];
  return run(command, rest, { ...options, env: isolated(env) });
}

/**
 * Starts `batchsight ...args` (such as `['serve']`) on a free port and resolves once it answers,
 * which may be before its first poll. `config` is the configuration file's content, and `wrapper`
 * a command line that execs it. Adds `scrape()`, the parsed page, to what `startServer` returns.
 */
export async function startBatchsight(t, args, { env, config, wrapper = [], ...options } = {}) {
  const [command, ...rest] = [...wrapper, built('batchsight'), ...args];
  if (config) rest.push(`--config.file=${tempFile(t, 'batchsight.yml', config)}`);
  const server = await startServer(t, command, rest, { readyPath: '/-/healthy', ...options, env: isolated(env) });
  return { ...server, scrape: async () => parseMetrics(await get(`${server.url}/metrics`)) };
}

/** Installs a simulated Slurm cluster; `env` makes batchsight find it. */
export async function simulatedCluster(t, args = []) {
  const dir = tempDir(t);
  await output(built('batchsight-sim'), ['install', dir, ...args]);
  const bin = path.join(dir, 'bin');
  return { dir, bin, env: { PATH: bin, SLURM_CONF: path.join(dir, 'slurm.conf') } };
}

/** The environment of a test that needs certain jobs or nodes: what the simulator has depends on the hour. */
export const AFTERNOON = { BATCHSIGHT_SIM_TIME: String(Date.UTC(2025, 2, 12, 15) / 1000) };
