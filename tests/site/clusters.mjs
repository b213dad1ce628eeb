// The simulated site: two clusters that reuse each other's job ids and node names.
import fs from 'node:fs';
import path from 'node:path';
import YAML from 'yaml';
import { built } from '../e2e/support/paths.mjs';
import { output } from '../e2e/support/processes.mjs';

const WEEK = 7 * 86400;

const configuration = (nodes, budgetOwner) => ({
  accounting: { show_finished: '40m' },
  autoscaler: { classes: { spot: { nodes: 'cloud.*', hourly_price: 0.42 } } },
  billing: { cpu: 1, gpu: 20, price: 0.01 },
  budgets: {
    climate: { [budgetOwner]: 'climate', limit: 7500 * nodes, renew: 'monthly' },
    vision: { [budgetOwner]: 'vision', pool: 'gpu_hours', limit: 300 * nodes, renew: 'monthly' },
  },
  disk: { home: { type: 'repquota', path: '/home' } },
  energy: { pue: 1.3, grams_per_kwh: 210, price_per_kwh: 0.2 },
  host_groups: { rack1: 'cpu00\\d', rack2: 'cpu0[1-9]\\d' },
});

/** `more` holds further flags for the simulator. */
export async function installCluster(site, { name, scheduler, seed, nodes, more = [] }) {
  const dir = path.join(site, name);
  const options = [`--seed=${seed}`, `--nodes=${nodes}`, ...more];
  await output(built('batchsight-sim'), ['install', dir, ...options]);
  const file = (base) => path.join(dir, base);
  const isLsf = scheduler === 'lsf';
  fs.writeFileSync(file('batchsight.yml'), YAML.stringify(configuration(nodes, isLsf ? 'project' : 'account')));

  /** What a command of the simulator prints at `time`. */
  const ask = (time, ...command) =>
    output(built('batchsight-sim'), ['run', ...options, `--time=${time}`, '--', ...command]);
  return {
    name,
    ask,
    env: { PATH: file('bin'), SLURM_CONF: file('slurm.conf'), LSF_ENVDIR: dir },
    flags: [
      `--scheduler=${scheduler}`,
      `--cluster=${name}`,
      `--config.file=${file('batchsight.yml')}`,
      `--storage.path=${file('ledger')}`,
      isLsf ? `--accounting.path=${file('lsb.acct')}` : '--accounting.history=32d',
    ],
    /** Writes what the scheduler would have written by `time`. */
    async advance(time) {
      if (!isLsf) return;
      const until = fs.existsSync(file('until')) ? Number(fs.readFileSync(file('until'), 'utf8')) : 0;
      fs.appendFileSync(file('lsb.acct'), await ask(time, 'lsb.acct', String(Math.max(until, time - WEEK))));
      fs.writeFileSync(file('until'), String(time));
    },
  };
}

/** Slurm, whose nodes have the node role, and LSF, whose nodes have not. */
export async function installClusters(dir, { nodes = 48, seed = 1 } = {}) {
  return {
    slurm: await installCluster(dir, { name: 'simulated', scheduler: 'slurm', seed, nodes }),
    lsf: await installCluster(dir, { name: 'sim-lsf', scheduler: 'lsf', seed: seed + 1, nodes }),
  };
}
