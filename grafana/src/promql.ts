// Pieces of PromQL that keep two promises: two exporters of one cluster never double a figure, and
// a figure that is unknown stays absent.

const EXPORTER = ['job', 'instance'];

/** A metric, narrowed to the chosen clusters. */
export function series(metric: string, ...matchers: string[]): string {
  return `${metric}{${['cluster=~"$cluster"', ...matchers].join(', ')}}`;
}

/** One series for each cluster and `by`, however many exporters report it. */
export function once(expression: string, ...by: string[]): string {
  return `max by (${['cluster', ...by].join(', ')}) (${expression})`;
}

/**
 * The sum for each cluster and `by`. Each exporter is summed alone: they poll at different moments,
 * so merging their series first would count a job that has just changed state twice.
 */
export function total(expression: string, ...by: string[]): string {
  return once(`sum by (${['cluster', ...by, ...EXPORTER].join(', ')}) (${expression})`, ...by);
}

/** `metric` for each of `rows`, which the label `key` identifies within a cluster. */
export function forRows(metric: string, key: string, rows: string): string {
  return `${once(series(metric), key)} and on (cluster, ${key}) (${rows})`;
}

/** `rows`, with `label` from the `info` metric wherever that has one. */
export function withLabel(rows: string, key: string, info: string, label: string): string {
  const on = `on (cluster, ${key})`;
  // Two exporters may disagree for a moment, which would fail the join.
  const one = `topk by (cluster, ${key}) (1, ${once(series(info), key, label)})`;
  return `${rows} * ${on} group_left (${label}) ${one} or ${on} ${rows}`;
}

/** Zero where `expression` has no series, but only while `witness` shows that the source answers. */
export function orZero(expression: string, witness: string): string {
  return `(${expression} or 0 * ${witness})`;
}

/** One of the exporter's own metrics, which carry no `cluster`, for the chosen clusters. */
export function ofExporters(selector: string): string {
  return `${selector} * on (${EXPORTER.join(', ')}) group_left (cluster) ${series('batchsight_cluster_info')}`;
}
