// Pieces of PromQL that keep two promises: two exporters of one cluster never double a figure, and
// a figure that is unknown stays absent.

const EXPORTER = ['job', 'instance'];

export const HOUR = 3600;
export const GIB = 2 ** 30;

const list = (...labels: string[]) => ['cluster', ...labels].join(', ');

/** A metric, narrowed to the chosen clusters. */
export function series(metric: string, ...matchers: string[]): string {
  return `${metric}{${['cluster=~"$cluster"', ...matchers].join(', ')}}`;
}

/** `series` of a metric with one series for each owner, to read over the time range. Needs `prefixVariable`. */
export function history(metric: string, ...matchers: string[]): string {
  return series(metric.replace(/^hpc_/, '${prefix}'), ...matchers);
}

/** One series for each cluster and `by`, however many exporters report it. */
export function once(expression: string, ...by: string[]): string {
  return `max by (${list(...by)}) (${expression})`;
}

/** The sum for each exporter and `by`. */
export function eachExporter(expression: string, ...by: string[]): string {
  return `sum by (${list(...by, ...EXPORTER)}) (${expression})`;
}

/**
 * The sum for each cluster and `by`. Each exporter is summed alone: they poll at different moments,
 * so merging their series first would count a job that has just changed state twice.
 */
export function total(expression: string, ...by: string[]): string {
  return once(eachExporter(expression, ...by), ...by);
}

// Prometheus 3 leaves out a sample at the very start of a window, and so finds no rise between two
// backfilled samples that are one step apart. With a millisecond more, 2 and 3 read the same samples.
const widened = (window: string) => `${window}1ms`;

// VictoriaMetrics counts from the sample before the window, so the wider one would add a whole step.
// It gets the exact window: __graphite__ is its label for a metric's name, and matches nothing elsewhere.
function increase(selector: string, window: string, offset = ''): string {
  const inVictoriaMetrics = selector.replace(/}$/, ', __graphite__="*"}');
  return `(increase(${inVictoriaMetrics}[${window}]${offset}) or increase(${selector}[${widened(window)}]${offset}))`;
}

/** How much a counter rose in the time range. */
export const rise = (selector: string, offset = '') => increase(selector, '${__range}', offset);

/** How much a counter rose in each step of a graph with an `interval`. */
export const riseInStep = (selector: string) => increase(selector, '${__interval}');

/** A counter's rate, for a graph with an `interval`. VictoriaMetrics's rate() would overstate a new series. */
export const pace = (selector: string) => `(${riseInStep(selector)} * 1000 / $__interval_ms)`;

/** The last value in the time range. */
export const latest = (selector: string) => `last_over_time(${selector}[$__range])`;

/** Absent where the divisor is zero. */
export const ratio = (dividend: string, divisor: string) => `(${dividend}) / ((${divisor}) > 0)`;

/** The series of `expression` that `others` has too, by cluster and `keys`. */
export function among(expression: string, others: string, ...keys: string[]): string {
  return `(${expression}) and on (${list(...keys)}) (${others})`;
}

/** The `$rows` highest series, and any that tie with the last, so that every column picks the same. */
export const highest = (rank: string) => `(${rank}) >= scalar(min(topk($rows, ${rank})))`;

/** The `count` lines of `graph` with the highest `rank`, which must not vary over the range. */
export function topLines(count: number, graph: string, rank: string, ...keys: string[]): string {
  return among(graph, `topk by (cluster) (${count}, ${rank})`, ...keys);
}

/** `expression` with a fixed label. */
export const tagged = (expression: string, label: string, value: string) =>
  `label_replace(${expression}, "${label}", "${value}", "", "")`;

/** `expression` with the label `from` copied to `to`, where it matches. */
export const copied = (expression: string, to: string, from: string, pattern = '(.+)') =>
  `label_replace(${expression}, "${to}", "$1", "${from}", "${pattern}")`;

/** Zero where `expression` has no series, but only while `witness` shows that the source answers. */
export function orZero(expression: string, witness: string): string {
  return `(${expression} or 0 * (${witness}))`;
}

/** Witnesses: each has one series for a cluster while its source has data. A restricted page has neither. */
export const JOBS_KNOWN = `group by (cluster) (${series('hpc_pending_jobs')})`;
export const NODES_KNOWN = `group by (cluster) (${series('hpc_capacity_nodes')})`;
/** JOBS_KNOWN for graphs, which would read every owner's past. Each begins and ends with the series that it is named for. */
export const QUEUE_SUMS_KNOWN = `group by (cluster) (${series('hpc:queue_pending_jobs')})`;
export const HISTORY_KNOWN = `group by (cluster) (${history('hpc_workload_cpus', 'state="running"')}) and ${QUEUE_SUMS_KNOWN}`;

/** One of the exporter's own metrics, for the cluster role alone. */
export const ofExporters = (metric: string, ...matchers: string[]) => series(metric, 'node=""', ...matchers);

/** One query for each key of `looks`, so that a graph stacks them in that order. */
export const eachOf = (looks: object, query: (value: string) => string) =>
  Object.fromEntries(Object.keys(looks).map((value) => [value, query(value)]));

/** A quantile of the observations that a histogram gained, given as the rise of its buckets. */
export function quantile(fraction: number, buckets: string, ...by: string[]): string {
  // With no observation it is NaN, which the comparison drops.
  return `(histogram_quantile(${fraction}, ${total(buckets, 'le', ...by)}) >= 0)`;
}

/** `selector` over the whole time range, whatever the moment of a graph: a rank for `topLines`. */
export const overRange = (aggregate: string, selector: string) =>
  `${aggregate}(${selector}[${widened('${__range}')}] @ end())`;

export const countOf = (expression: string, ...by: string[]) => `count by (${list(...by)}) (${expression})`;
export const sumOf = (expression: string, ...by: string[]) => `sum by (${list(...by)}) (${expression})`;
