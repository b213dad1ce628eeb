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

/** Sets `label` to a job command, with the id that `pattern` picks out. */
const withCommand = (query: string, label: string, verb: string, pattern: string) =>
  `label_replace(${query}, "${label}", "batchsight job ${verb} $1", "job_id", "${pattern}")`;

const ONE_JOB = '([0-9]+(?:_[0-9]+)?)';

function commands(): string {
  // An array's waiting tasks are read as the array, but a kill of that would end the running ones too.
  const killable = withCommand(once(ofJob('hpc_job_info', 'state!="finished"'), 'job_id'), 'kill', 'kill', ONE_JOB);
  const job = `${killable} or on (cluster) ${once(latest(ofJob('hpc_job_info')), 'job_id')}`;
  return ['show', 'script', 'logs'].reduce((query, verb) => withCommand(query, verb, verb, `${ONE_JOB}(?:_[*])?`), job);
}

export const commandsTable = () =>
  table({
    title: 'Commands',
    description: 'To type on a login node of this cluster. Add --follow to logs to watch the output grow.',
    absent: NO_JOB,
    width: 24,
    height: 4,
    rows: commands(),
    keys: [],
    sortBy: { title: 'See it' },
    columns: [
      { title: 'See it', label: 'show' },
      { title: 'Its script', label: 'script' },
      { title: 'Its output', label: 'logs' },
      { title: 'End it', label: 'kill' },
    ],
  });
