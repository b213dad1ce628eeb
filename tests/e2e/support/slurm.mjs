import path from 'node:path';
import { startBatchsight } from './batchsight.mjs';
import { shellQuote, standIns } from './files.mjs';
import { startLab } from './lab.mjs';
import { waitFor } from './lifetime.mjs';
import { output } from './processes.mjs';

const CLIENTS = ['sacct', 'sacctmgr', 'scancel', 'scontrol', 'sdiag', 'sinfo', 'sprio', 'squeue', 'sshare', 'sstat'];

/** Starts the cluster of tests/labs/slurm-lab; undefined, with `t` skipped, where it cannot run. */
export async function startSlurm(t, args = []) {
  const lab = await startLab(t, 'slurm', args);
  if (!lab) return undefined;

  /** Runs a bash command line inside the cluster; bash can spell bytes that JavaScript cannot. */
  const shell = async (line, user = 'root') => {
    const options = { env: { SLURM_LAB_USER: user }, cwd: path.join(lab.dir, 'home') };
    return (await output(path.join(lab.bin, 'slurm-lab-run'), ['bash', '-c', line], options)).trim();
  };
  /** Resolves to the new job's id. */
  const submit = (user, sbatchArguments) => shell(`sbatch --parsable ${sbatchArguments}`, user);
  const waitForState = (id, state) =>
    waitFor(`job ${id} to be ${state}`, async () => {
      const states = await shell(`squeue -h -t all -j ${id} -o %T`);
      return states.split('\n').every((each) => each === state);
    });
  const signalController = (signal) => shell(`kill -${signal} ${lab.read('run/slurmctld.pid').trim()}`);

  /** Starts `batchsight serve` on the cluster; `calls(name)` lists the Slurm commands that it ran. */
  const serve = async (owner, flags, options = {}) => {
    const forward = (name) => [name, `exec ${shellQuote(path.join(lab.bin, name))} "$@"`];
    const { bin, calls } = standIns(owner, Object.fromEntries(CLIENTS.map(forward)));
    const server = await startBatchsight(owner, ['serve', ...flags], {
      ...options,
      env: { PATH: bin, SLURM_CONF: path.join(lab.dir, 'etc/slurm.conf') },
      wrapper: [path.join(lab.bin, 'slurm-lab-host')],
    });
    return { ...server, calls, callCount: () => CLIENTS.flatMap(calls).length };
  };
  return { ...lab, shell, submit, waitForState, signalController, serve };
}
