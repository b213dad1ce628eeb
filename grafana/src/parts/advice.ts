// What to ask for next time, and what to type now, for the job of the dashboard.
import { AMOUNT, BYTES, DURATION, type Format } from '../fields.js';
import { stats } from '../panels/figures.js';
import { table } from '../panels/table.js';
import { latest, once, series } from '../promql.js';

export const ofJob = (metric: string, ...matchers: string[]) => series(metric, 'job_id="$job_id"', ...matchers);
/** The job's last figure in the time range, so that it outlasts the job. */
export const lastOfJob = (metric: string) => once(latest(ofJob(metric)));

export const NO_JOB = 'No such job in this period. Type its id above';

export const PEAK_MEMORY = `(${lastOfJob('hpc_job_memory_peak_bytes')} or ${once(`max_over_time(${ofJob('hpc_job_memory_used_bytes')}[$__range])`)})`;
// The present comes first, as a requeued job has ended before.
const SO_FAR = 'hpc_job_running_cpu_efficiency_ratio';
export const CPU_EFFICIENCY = `(${once(ofJob(SO_FAR))} or ${lastOfJob('hpc_job_cpu_efficiency_ratio')} or ${lastOfJob(SO_FAR)})`;

const cpus = lastOfJob('hpc_job_cpus');

const HOW = 'Suggested is the advice of `batchsight job show`, for a job that has ended with enough evidence. For a task, it covers the whole array';
const advice = (title: string, description: string, figures: Record<string, string>, metric: string, format: Format) =>
  stats({
    title,
    description: `${description} ${HOW}.`,
    queries: { ...figures, Suggested: lastOfJob(metric) },
    absent: NO_JOB,
    width: 6,
    height: 4,
    ...format,
  });

export const advicePanels = () => [
  advice(
    'CPUs',
    'Used is the mean over the run. A job with short parallel phases may need more.',
    { Requested: cpus, Used: `${cpus} * ${CPU_EFFICIENCY}` },
    'hpc_job_advice_cpus',
    AMOUNT,
  ),
  advice(
    'GPUs',
    'Each GPU, below, shows how they were used.',
    { Requested: lastOfJob('hpc_job_gpus') },
    'hpc_job_advice_gpus',
    { ...AMOUNT, absent: 'It asked for none, or there is no such job in this period' },
  ),
  advice(
    'Memory',
    'For the whole job. A job that ran out of memory needed more than the peak that was seen.',
    { Requested: lastOfJob('hpc_job_memory_bytes'), Peak: PEAK_MEMORY },
    'hpc_job_advice_memory_bytes',
    BYTES,
  ),
  advice(
    'Time',
    'Requested is the time limit.',
    { Requested: lastOfJob('hpc_job_time_limit_seconds'), 'Run time': lastOfJob('hpc_job_run_time_seconds') },
    'hpc_job_advice_time_limit_seconds',
    DURATION,
  ),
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
    sortBy: { title: 'Show' },
    columns: [
      { title: 'Show', label: 'show' },
      { title: 'Script', label: 'script' },
      { title: 'Output', label: 'logs' },
      { title: 'Kill', label: 'kill' },
    ],
  });
