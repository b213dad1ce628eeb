// Figures and graphs that several dashboards open with.
import { COUNT, DURATION, type Format, type Link, trouble } from '../fields.js';
import { link } from '../links.js';
import { stat } from '../panels/figures.js';
import { timeSeries } from '../panels/graphs.js';
import { JOBS_KNOWN, among, countOf, eachOf, ofExporters, once, orZero, series, total } from '../promql.js';
import { CAPACITY, COLOR, HEALTH, IN_USE, REASON_CLASSES } from '../states.js';
import { NO_ANSWER, UNKNOWN } from './columns.js';

/** One of the eight figures of a top row. */
export const headline = (title: string, description: string, query: string, format: Format = COUNT) =>
  stat({ title, description, query, width: 3, ...format, absent: format.absent ?? UNKNOWN });

/** For a figure that may have nothing to measure. Its description says when. */
export const orDash = (format: Format): Format => ({ ...format, absent: '–' });
export const leadingTo = (format: Format, ...links: Link[]): Format => ({ ...format, links });

export const schedulerStat = () =>
  headline(
    'Scheduler',
    'Whether the latest poll for jobs succeeded. "No exporter" means that Prometheus cannot reach batchsight, ' +
      'and says nothing of the scheduler.',
    once(ofExporters('batchsight_source_up', 'source="jobs"')),
    { looks: HEALTH, absent: 'No exporter', links: [link('Health', 'health')] },
  );

const jobsStat = (title: string, description: string, state: string, matchers: string[], ...links: Link[]) =>
  headline(
    title,
    `Each array task counts as a job. ${description}`.trim(),
    orZero(total(series('hpc_workload_jobs', `state="${state}"`, ...matchers)), JOBS_KNOWN),
    leadingTo(COUNT, ...links),
  );

export const runningStat = (...matchers: string[]) =>
  jobsStat('Jobs running', '', 'running', matchers, link('Jobs', 'jobs', { state: 'running' }));

export const waitingStat = (...matchers: string[]) =>
  jobsStat('Jobs pending', 'Held and deferred jobs are included.', 'pending', matchers, link('Why', 'queues'));

export const longestWaitStat = (...matchers: string[]) =>
  headline(
    'Longest wait',
    'How long the oldest job has been free to start. Held, deferred and dependent jobs are left out. ' +
      'LSF does not say since when, so there it is since submission. A dash: no such job, or no job data.',
    `time() - min by (cluster) (${series('hpc_pending_oldest_eligible_timestamp_seconds', ...matchers)}) or ` +
      once(series('hpc_pending_longest_wait_seconds', 'reason_class!~"dependency|held|begin_time"', ...matchers)),
    orDash(DURATION),
  );

export const exceptionsStat = (...matchers: string[]) =>
  headline(
    'Idle or overrun',
    'Jobs that are idle, hold an idle GPU, have overrun or are stuck.',
    // Verdicts are held through an outage, but their number is then unknown.
    among(
      orZero(
        countOf(once(series('hpc:job_exception', 'exception=~"idle|idle_gpu|overrun|stuck"', ...matchers), 'job_id')),
        JOBS_KNOWN,
      ),
      JOBS_KNOWN,
    ),
    leadingTo(trouble(COLOR.warning), link('Jobs', 'jobs')),
  );

// For a scheduler that does not allocate memory, such as LSF.
const INSTALLED_MEMORY = once(series('hpc:host_group_bytes', 'figure="memory_bytes"', 'host_group="all"'));

const RESOURCES = {
  CPUs: { capacity: 'hpc_capacity_cpus', used: 'hpc:cluster_cpus_used', absent: NO_ANSWER },
  Memory: {
    capacity: 'hpc_capacity_memory_bytes',
    used: 'hpc:cluster_memory_used_bytes',
    absent: NO_ANSWER,
  },
  GPUs: { capacity: 'hpc_capacity_gpus', used: 'hpc:cluster_gpus_used', absent: 'No GPUs, or no node data' },
};

export function capacityGraph(title: keyof typeof RESOURCES, format: Format, width: number) {
  const { capacity, used, absent } = RESOURCES[title];
  return timeSeries({
    title,
    description:
      'Each node counts once, however many queues hold it. Idle is what any job could have now. The line is what ' +
      'the nodes measure; for GPUs it needs the node role, and leaves out MIG slices. A gap is no data, not zero.',
    queries: {
      ...eachOf(CAPACITY, (status) => total(series(capacity, `status="${status}"`))),
      ...(title === 'Memory' && { installed: `${INSTALLED_MEMORY} unless on (cluster) ${series(capacity)}` }),
      used: series(used),
    },
    legends: { ...CAPACITY, ...(title === 'Memory' && { installed: { text: 'Installed', color: COLOR.inert } }), ...IN_USE },
    stacked: true,
    ...format,
    absent,
    width,
    height: 8,
  });
}

export const reasonsGraph = (title: string, metric: string, width: number, ...matchers: string[]) =>
  timeSeries({
    title,
    description: 'By the reason for waiting. More hardware would help only those under Resources and Priority.',
    queries: eachOf(REASON_CLASSES, (reason) => total(series(metric, `reason_class="${reason}"`, ...matchers))),
    legends: REASON_CLASSES,
    stacked: true,
    ...COUNT,
    absent: 'No job waited in this period, or the scheduler gave no data',
    width,
    height: 8,
  });

export const startsStat = () =>
  headline(
    'Starts per minute',
    'In the whole cluster, over the last ten minutes. Slurm counts them; elsewhere they are those of the listed jobs.',
    `60 * ${series('hpc:cluster_job_starts_per_second')}`,
    { unit: 'none', decimals: 1 },
  );
