// Every alert under every disturbance, in Prometheus's own rule engine. Each pair is a cluster of its own.
// The fault lasts from the start for a while. The alert must begin once, fire as one, and end once.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import YAML from 'yaml';
import { CASES, healthyPage } from './support/alert-cases.mjs';
import { tempFile } from './support/files.mjs';
import { root, tool } from './support/paths.mjs';
import { run } from './support/processes.mjs';

const MINUTE = 60;
// Disturbances come while most alerts are pending, while all fire, and just after the fault has ended.
const timeline = (faultEnds, end) => ({
  faultEnds: faultEnds * MINUTE,
  end: end * MINUTE,
  disturbedAt: [3, faultEnds - 12, faultEnds + 4].map((minutes) => minutes * MINUTE),
});
const SHORT = timeline(45, 66);
const LONG = timeline(76, 136);
const MAX_AGE = 5 * MINUTE;

const groups = fs
  .readdirSync(path.join(root, 'alerts/rules'))
  .flatMap((name) => YAML.parse(fs.readFileSync(path.join(root, 'alerts/rules', name), 'utf8')).groups)
  .filter(({ name, rules }) => name === 'batchsight-exceptions' || rules.some((rule) => rule.alert))
  .map(({ name, rules }) => ({ name, rules: rules.map((rule) => ({ ...rule, annotations: undefined })) }));
const observer = {
  name: 'observer',
  rules: [{ record: 'firing', expr: 'count by (alertname, cluster) (ALERTS{alertstate="firing"}) and expected or expected' }],
};

const isFromScheduler = ([name]) => name.startsWith('hpc_') || name === 'batchsight_verdicts_current';
const withSourcesDown = (page) => page.map(([name, labels, value]) => [name, labels, name === 'batchsight_source_up' ? 0 : value]);

// Each takes the page at any time, the time, the seconds since the last disturbance began, and the scrape interval.
// It gives what is scraped, or nothing if the scrape fails.
const missesOne = (pageAt, time, since, interval) => (since < interval ? undefined : pageAt(time));

function restarts(pageAt, time, since, interval) {
  if (since < 2 * MINUTE) return undefined;
  if (since >= 2 * MINUTE + interval) return pageAt(time);
  const isKnownAtOnce = ([name]) => /^batchsight_(build_info|cluster_info|source_up|source_interval|access)/.test(name);
  return pageAt(time) && withSourcesDown(pageAt(time).filter(isKnownAtOnce));
}

function losesScheduler(pageAt, time, since) {
  const last = pageAt(since < 10 * MINUTE ? time - since : time);
  if (since >= 10 * MINUTE || !last) return last;
  return withSourcesDown(last.filter((series) => since < MAX_AGE || !isFromScheduler(series)));
}

const undisturbed = (pageAt, time) => pageAt(time);

/** The exporters of each. `target` holds further labels of the scrape target, and `external` labels that win. */
const DISTURBANCES = {
  'missed scrape': [{ disturb: missesOne }],
  restart: [{ disturb: restarts }],
  outage: [{ disturb: losesScheduler }],
  'two exporters': [{ disturb: restarts }, { disturb: undisturbed, instance: 'second' }],
  'two sites': [
    { disturb: missesOne, external: { site: 'east' } },
    { disturb: undisturbed, external: { site: 'west' }, suffix: ' west' },
  ],
  'target label': [{ disturb: missesOne, target: { cluster: 'kubernetes' } }],
  'external label': [{ disturb: missesOne, renames: true }],
};

// These faults are the disturbance itself, so the alert rightly fires again or does not end.
const IS_THE_FAULT = ['HpcSchedulerUnreachable outage', 'BatchsightClusterLabelReplaced external label'];

const seriesText = (name, labels) =>
  `${name}{${Object.entries(labels).sort().map(([key, value]) => `${key}="${value}"`).join(',')}}`;

/** Calls `add` with the series, the step and the value of each sample of one exporter and its node. */
function scrape(id, fault, { disturb, instance = 'first', suffix = '', target, external, renames }, { interval, faultEnds, end, disturbedAt }, add) {
  const cluster = id + suffix;
  const isSpared = fault.isOfExporter && instance !== 'first';
  const stateAt = (time) => ({ time, has: time < faultEnds && !isSpared, faulty: Math.min(time, faultEnds) });
  const pageAt = (time) => {
    const state = stateAt(time);
    if (fault.isDown && state.has && time >= MINUTE) return undefined;
    const name = renames || (fault.replacesName && state.has) ? 'own name' : cluster;
    return [...healthyPage(time), ...(fault.page?.(state) ?? [])].map(([metric, labels, value]) => [
      metric,
      metric === 'batchsight_cluster_info' ? { ...labels, cluster_name: name } : labels,
      value,
    ]);
  };
  const common = { job: 'batchsight', instance: `${id} ${instance}`, ...target, ...external, ...(renames && { cluster }) };
  for (let time = 0, step = 0; time <= end; time += interval, step++) {
    const since = time - (disturbedAt.findLast((start) => start <= time) ?? -end);
    const page = disturb(pageAt, time, since, interval);
    add(seriesText('up', common), step, page ? 1 : 0);
    for (const [name, labels, value] of page ?? []) add(seriesText(name, { ...common, cluster, ...labels }), step, value);
    if (!fault.ofNode || instance !== 'first') continue;
    const ofNode = (at) => fault.ofNode(stateAt(at));
    for (const [name, labels, value] of (disturb === losesScheduler ? undisturbed : disturb)(ofNode, time, since, interval) ?? []) {
      add(seriesText(name, { job: 'batchsight-node', node: 'g1', cluster, ...external, ...labels }), step, value);
    }
  }
}

/** As promtool takes them, with a mark of staleness where a series ends. */
const valuesText = (values) =>
  Array.from(values.concat(undefined), (value, step) => value ?? (values[step - 1] === undefined ? '_' : 'stale')).join(' ');

function suite(cases, times) {
  const { interval, faultEnds, end } = times;
  const samples = new Map();
  const add = (series, step, value) => ((samples.get(series) ?? samples.set(series, []).get(series))[step] = value);
  const expected = [];
  for (const [alertname, fault] of [...cases, ['none', {}]]) {
    for (const [disturbance, exporters] of Object.entries(DISTURBANCES)) {
      const id = `${alertname} ${disturbance}`;
      if (IS_THE_FAULT.includes(id)) continue;
      for (const exporter of exporters) scrape(id, fault, exporter, times, add);
      if (alertname === 'none') continue;
      for (const cluster of new Set(exporters.map(({ suffix = '' }) => id + suffix))) {
        expected.push({ alertname, cluster });
        for (let step = 0; step * interval <= end; step++) add(seriesText('expected', { alertname, cluster }), step, 0);
      }
    }
  }
  const isEmpty = (expr, time = end) => ({ expr, eval_time: `${time}s`, exp_samples: [] });
  const ever = (matchers) => `count_over_time(ALERTS{alertstate="firing", ${matchers}}[1d])`;
  const explained = [
    'cluster="none outage", alertname="HpcSchedulerUnreachable"',
    'cluster="none external label", alertname="BatchsightClusterLabelReplaced"',
  ];
  return {
    interval: `${interval}s`,
    input_series: [...samples].map(([series, values]) => ({ series, values: valuesText(values) })),
    promql_expr_test: [
      { expr: 'count(firing)', eval_time: `${end}s`, exp_samples: [{ labels: '{}', value: expected.length }] },
      isEmpty('changes(firing[1d]) > 2'),
      isEmpty('min_over_time(firing[12m]) != 1', faultEnds - MINUTE),
      isEmpty(`count by (alertname, cluster) (${ever('cluster!=""')}) > 1 and expected`),
      isEmpty('firing > 0'),
      isEmpty(`${ever('cluster=~"none .*|kubernetes|"')} unless ${explained.map(ever).join(' unless ')}`),
    ],
  };
}

test('each alert has a case', () => {
  const alerts = groups.flatMap(({ rules }) => rules.flatMap(({ alert }) => alert ?? []));
  assert.deepEqual(new Set(Object.keys(CASES)), new Set(alerts));
});

for (const [interval, evaluation] of [[15, 15], [15, 60], [60, 15], [60, 60]]) {
  test(`no alert flaps, doubles or goes silent, with scrapes every ${interval} s and rules every ${evaluation} s`, async (t) => {
    const file = {
      rule_files: [tempFile(t, 'rules.json', JSON.stringify({ groups: [...groups, observer] }))],
      group_eval_order: [...groups, observer].map(({ name }) => name),
      evaluation_interval: `${evaluation}s`,
      tests: [SHORT, LONG].map((times) =>
        suite(
          Object.entries(CASES).filter(([, { isSlow }]) => (isSlow ? LONG : SHORT) === times),
          { ...times, interval },
        ),
      ),
    };
    const { status, stdout, stderr } = await run(tool('promtool'), ['test', 'rules', tempFile(t, 'test.json', JSON.stringify(file))]);
    assert.equal(status, 0, stdout + stderr);
  });
}
