// What to ask for next time, and what to type now, for the job of the dashboard.
import { AMOUNT, BYTES, DURATION } from '../fields.js';
import { stats } from '../panels/figures.js';
import { table } from '../panels/table.js';
import { GIB, latest, once, ratio, series } from '../promql.js';

export const ofJob = (metric: string, ...matchers: string[]) => series(metric, 'job_id="$job_id"', ...matchers);
/** The job's last figure in the time range, so that it outlasts the job. */
export const lastOfJob = (metric: string) => once(latest(ofJob(metric)));

export const NO_JOB = 'No such job in this period. Type its id above';

export const PEAK_MEMORY = `(${lastOfJob('hpc_job_memory_peak_bytes')} or ${once(`max_over_time(${ofJob('hpc:job_memory_used_bytes')}[$__range])`)})`;

const MARGIN = 1.2;
const QUARTER_HOUR = 900;
const endedAs = (outcomes: string) => latest(ofJob('hpc_job_outcome_info', `outcome=~"${outcomes}"`));

/** `used` with a margin if the job ran to its end; twice the request if it ran out of this. */
function suggestion(used: string, asked: string, unit: number, shortage: string): string {
  const fitted = `clamp_min(ceil(${MARGIN} * ${used} / ${unit}), 1) * ${unit}`;
  return `(${fitted} and on (cluster) ${endedAs('completed')}) or (2 * ${asked} and on (cluster) ${endedAs(shortage)})`;
}

const cpus = lastOfJob('hpc_job_cpus');
const cpusUsed = `${cpus} * ${lastOfJob('hpc:job_cpu_efficiency_ratio')}`;
const ran = lastOfJob('hpc_job_run_time_seconds');
const [memory, limit] = [lastOfJob('hpc_job_memory_bytes'), lastOfJob('hpc_job_time_limit_seconds')];

const advice = { absent: NO_JOB, width: 8, height: 4 };
const HOW = 'It is shown once the job has completed, with a fifth to spare';

export const advicePanels = () => [
  stats({
    ...advice,
    title: 'CPUs',
    description: `Used is the mean over the run. ${HOW}. A job with short parallel phases may need more.`,
    queries: {
      Asked: cpus,
      Used: cpusUsed,
      'Ask next time': `clamp_min(ceil(${cpus} * clamp_max(${MARGIN} * ${ratio(cpusUsed, cpus)}, 1)), 1) and on (cluster) ${endedAs('completed')}`,
    },
    ...AMOUNT,
  }),
  stats({
    ...advice,
    title: 'Memory',
    description: `For the whole job. ${HOW}; or, if it ran out of memory, as twice the request.`,
    queries: {
      Asked: memory,
      Peak: PEAK_MEMORY,
      'Ask next time': suggestion(PEAK_MEMORY, memory, GIB, 'out_of_memory'),
    },
    ...BYTES,
  }),
  stats({
    ...advice,
    title: 'Time',
    description: `${HOW}; or, if it timed out, as twice the request.`,
    queries: { Asked: limit, Ran: ran, 'Ask next time': suggestion(ran, limit, QUARTER_HOUR, 'timeout') },
    ...DURATION,
  }),
];

// ID is the job as the scheduler writes it, and $1 its number alone.
const COMMANDS = {
  slurm: { task: '$0', show: 'scontrol show job ID', log: 'scontrol show job ID | grep StdOut', end: 'scancel ID' },
  lsf: { task: '$1[$2]', show: "bjobs -l 'ID'", log: "bpeek 'ID'", end: "bkill 'ID'" },
  'pbs|torque': {
    task: '$1[$2]',
    show: "qstat -f 'ID'",
    log: "qstat -f 'ID' | grep -A1 Output_Path",
    end: "qdel 'ID'",
  },
  gridengine: { task: '$1.$2', show: 'qstat -j $1', log: 'qstat -j $1 | grep -e cwd -e _path', end: 'qdel ID' },
};

function commandsOf([scheduler, { task, ...commands }]: [string, (typeof COMMANDS)['slurm']]): string {
  const job = `${once(ofJob('hpc_job_info', 'state!="finished"'), 'job_id')} and on (cluster) ${series('batchsight_cluster_info', `scheduler=~"${scheduler}"`)}`;
  const written = (query: string, label: string, text: string, pattern: string) =>
    `label_replace(${query}, "${label}", "${text}", "job_id", "${pattern}")`;
  return Object.entries(commands).reduce((query, [label, command]) => {
    const whole = written(query, label, command.replaceAll('ID', '$1'), '([0-9]+)');
    return written(whole, label, command.replaceAll('ID', task), '([0-9]+)_([0-9]+)');
  }, job);
}

export const commandsTable = () =>
  table({
    title: 'Commands',
    description: 'To type on a login node of this cluster.',
    absent: 'Only for a job that waits or runs',
    width: 24,
    height: 4,
    rows: Object.entries(COMMANDS).map(commandsOf).join(' or '),
    keys: [],
    sortBy: { title: 'See it' },
    columns: [
      { title: 'See it', label: 'show' },
      { title: 'Find its log', label: 'log' },
      { title: 'End it', label: 'end' },
    ],
  });
