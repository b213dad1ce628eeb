// As much of Grafana as it takes to run a dashboard's queries: variables, steps and merged tables.
import { parseValue } from '../../tests/e2e/support/metrics.mjs';
import { callApi } from '../../tests/e2e/support/monitoring.mjs';
import { panelsOf } from './support.mjs';

const POINTS = 400;
const SCRAPE_SECONDS = 30;

const quoted = (text) => text.replace(/[\\"]/g, '\\$&');
const asPattern = (text) => quoted(text.replace(/[$^*{}[\]+?.()|\\]/g, '\\$&'));
const seconds = (text = '0s') => parseInt(text) * { s: 1, m: 60, h: 3600 }[text.at(-1)];

/** Opens `dashboard` on the Prometheus at `url`, with `chosen` as the URL's variables. */
export async function view(url, dashboard, { from, to }, chosen = {}) {
  const range = to - from;
  const texts = { __range: `${range}s`, __range_s: range, __range_ms: 1000 * range };
  const options = {};
  const timings = [];

  const fill = (query, more = {}) =>
    query.replace(/\$\{(\w+)\}|\$([a-z_]\w*)/g, (_, braced, bare) => {
      const text = more[braced ?? bare] ?? texts[braced ?? bare];
      if (text === undefined) throw new Error(`no variable ${braced ?? bare} for ${query}`);
      return text;
    });

  async function timed(title, route, parameters) {
    const began = performance.now();
    const data = await callApi(url, route, parameters);
    timings.push({ title, seconds: (performance.now() - began) / 1000 });
    return data;
  }

  async function optionsOf({ name, query, regex }) {
    const [, selector, label] = /^label_values\((.*), (\w+)\)$/s.exec(query) ?? [];
    if (label) {
      const search = new URLSearchParams({ 'match[]': fill(selector), start: from, end: to });
      return timed(`$${name}`, `label/${label}/values?${search}`);
    }
    const { result } = await timed(`$${name}`, 'query', {
      query: fill(query.slice('query_result('.length, -1)),
      time: to,
    });
    const printed = ({ metric }) =>
      Object.entries(metric)
        .map(([key, value]) => `${key}="${value}"`)
        .join(', ');
    return [...new Set(result.map((each) => new RegExp(regex.slice(1, -1)).exec(printed(each))[1]))];
  }

  for (const variable of dashboard.templating.list.filter(({ type }) => type !== 'datasource')) {
    const { name, type, current, multi, allValue } = variable;
    if (type === 'query') options[name] = await optionsOf(variable);
    const value = chosen[name] ?? current?.value ?? options[name][0] ?? '';
    if (value === '$__all') texts[name] = allValue ?? `(${options[name].map(asPattern).join('|')})`;
    else texts[name] = multi ? asPattern(value) : quoted(value);
  }

  const minutes = (text = '0m') => 60 * parseInt(fill(text));

  /** `[{labels, value, points}]`, where `value` is that of the last point. */
  async function ask({ title, interval, maxDataPoints = POINTS, timeFrom, timeShift }, { expr, instant }) {
    const [span, end] = [timeFrom ? minutes(timeFrom) : range, to - minutes(timeShift)];
    const step = Math.max(seconds(interval), SCRAPE_SECONDS * Math.ceil(span / maxDataPoints / SCRAPE_SECONDS));
    const query = fill(expr, { __interval: `${step}s`, __interval_ms: 1000 * step, __range: `${span}s` });
    const { result } = instant
      ? await timed(title, 'query', { query, time: end })
      : await timed(title, 'query_range', { query, start: end - span + (span % step), end, step });
    return result.map(({ metric, value, values = [value] }) => {
      const points = values.map(([time, text]) => [time, parseValue(text)]);
      const labels = Object.fromEntries(Object.entries(metric).filter(([key]) => key !== '__name__'));
      return { labels, points, value: points.at(-1)[1] };
    });
  }

  function panel(title, type) {
    const found = panelsOf(dashboard).filter((each) => each.title === title && type.test(each.type));
    if (found.length !== 1) throw new Error(`${dashboard.uid} has ${found.length} panels "${title}"`);
    return found[0];
  }
  const framesOf = (each) => Promise.all(each.targets.map((target) => ask(each, target)));

  /** Whether a table's own filter leaves out the row with these labels. */
  const isFilteredOut = ({ transformations = [] }, labels) =>
    transformations.some(
      ({ id, options }) =>
        id === 'filterByValue' && options.filters.some(({ fieldName, config }) => labels[fieldName] === config.options.value),
    );
  const results = async (each) => (await framesOf(each)).map((frame) => frame.filter(({ labels }) => !isFilteredOut(each, labels)));

  /**
   * A table's rows, by the titles of its columns. Throws where Grafana's merge would split or mix rows. It merges
   * on the labels that every result has, and an empty result has none.
   */
  async function rowsOf(table) {
    const all = await framesOf(table);
    const names = (frame) => new Set(frame.flatMap(({ labels }) => Object.keys(labels)));
    const keys = [...names(all[0])].filter((key) => all.map(names).every((has) => has.has(key)));
    if (all[0].length > 0 && keys.length === 0) throw new Error(`${table.title}: merged on the time alone`);
    const frames = all.map((frame) => frame.filter(({ labels }) => !isFilteredOut(table, labels)));
    const rows = frames[0].map(({ labels }) => ({ ...labels }));
    const rowsByKey = new Map();
    const keyOf = (labels) => JSON.stringify(keys.map((key) => labels[key]));
    for (const row of rows) rowsByKey.set(keyOf(row), [...(rowsByKey.get(keyOf(row)) ?? []), row]);
    frames.slice(1).forEach((frame, index) => {
      const field = `Value #${table.targets[index + 1].refId}`;
      for (const { labels, value } of frame) {
        const matching = rowsByKey.get(keyOf(labels));
        if (!matching || field in matching[0])
          throw new Error(`${table.title}: no one row for ${JSON.stringify(labels)}`);
        for (const row of matching) Object.assign(row, labels, { [field]: value });
      }
    });
    const titles = Object.entries(table.transformations.at(-1).options.renameByName);
    return rows.map((row) => Object.fromEntries(titles.map(([field, title]) => [title, row[field]])));
  }

  return {
    options,
    timings,
    results,
    rowsOf,
    table: (title) => rowsOf(panel(title, /table/)),
    /** Each series of a graph or a ranking, with the legend of its query. */
    async lines(title) {
      const graph = panel(title, /timeseries|state-timeline|bargauge/);
      const frames = await results(graph);
      return frames.flatMap((frame, i) => frame.map((each) => ({ ...each, legend: graph.targets[i].legendFormat })));
    },
    /** The figure of a stat, or of its query with this legend; undefined if there is none. */
    async stat(title, legend) {
      const figure = panel(title, /^stat$/);
      const found = await ask(
        figure,
        figure.targets.find((target) => target.legendFormat === legend),
      );
      if (found.length > 1) throw new Error(`${title} has ${found.length} figures`);
      const label = /^\/\^(\w+)\$\/$/.exec(figure.options.reduceOptions.fields)?.[1];
      return label ? found[0]?.labels[label] : found[0]?.value;
    },
    events: async () =>
      (await Promise.all((dashboard.annotations.list ?? []).map((each) => ask({ title: each.name }, each)))).flat(),
  };
}
