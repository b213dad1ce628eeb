// Evaluates the shipped rules over the past. promtool cannot: its rules see no other rule's result.
import fs from 'node:fs';
import path from 'node:path';
import YAML from 'yaml';
import { parseValue } from '../e2e/support/metrics.mjs';
import { callApi } from '../e2e/support/monitoring.mjs';
import { root } from '../e2e/support/paths.mjs';
import { withEnds } from './remote-write.mjs';

const reads = (rule, name) => rule.expr.match(/hpc:\w+/g)?.includes(name);

/** The rules in the texts of rule files, each after those that it reads. */
export function rulesInOrder(texts) {
  const rules = texts.flatMap((text) => YAML.parse(text).groups.flatMap((group) => group.rules));
  const ordered = new Set();
  const add = (rule) => {
    if (ordered.has(rule)) return;
    rules.filter((other) => other !== rule && reads(rule, other.record)).forEach(add);
    ordered.add(rule);
  };
  rules.forEach(add);
  return [...ordered];
}

export function shippedRules() {
  const directory = path.join(root, 'alerts/rules');
  return rulesInOrder(fs.readdirSync(directory).map((file) => fs.readFileSync(path.join(directory, file), 'utf8')));
}

async function evaluate(url, rule, { from, to, step }) {
  const { result } = await callApi(url, 'query_range', { query: rule.expr, start: from, end: to, step });
  const name = rule.alert
    ? { __name__: 'ALERTS', alertname: rule.alert, alertstate: 'firing' }
    : { __name__: rule.record };
  // The sides of an `or` may differ only in their names, and are then one series.
  const merged = new Map();
  for (const { metric, values } of result) {
    const labels = { ...metric, ...rule.labels, ...name };
    const key = JSON.stringify(Object.entries(labels).sort());
    const earlier = merged.get(key)?.samples;
    const samples = values.map(([time, value]) => [time, parseValue(value)]);
    merged.set(key, { labels, samples: earlier ? [...earlier, ...samples].sort(([a], [b]) => a - b) : samples });
  }
  return [...merged.values()];
}

function firing(samples, rule, step) {
  const [, amount, unit] = /^(\d+)([smh])$/.exec(rule.for ?? '0s');
  const wait = amount * { s: 1, m: 60, h: 3600 }[unit];
  let since;
  const hasWaited = ([time], index) => {
    if (samples[index - 1]?.[0] !== time - step) since = time;
    return time - since >= wait;
  };
  return samples.filter(hasWaited).map(([time]) => [time, 1]);
}

/** For a rule that reads its own last value. */
async function replayStepwise({ url, write }, rule, { from, to, step }) {
  let before = [];
  for (let time = from; time <= to + step; time += step) {
    const now = time > to ? [] : await evaluate(url, rule, { from: time, to: time, step });
    const present = new Set(now.map(({ labels }) => JSON.stringify(labels)));
    const ended = before.filter(({ labels }) => !present.has(JSON.stringify(labels)));
    await write([...now, ...ended.map(({ labels }) => ({ labels, samples: [[Math.min(time, to + 1), null]] }))]);
    before = now;
  }
}

/** Reads from Prometheus at `store.url`, and gives the results to `store.write`. `advance` gets each part done. */
export async function replayRules(store, steps, advance) {
  const { url, write } = store;
  const rules = shippedRules();
  for (const rule of rules) {
    advance?.(1 / rules.length);
    if (reads(rule, rule.record)) {
      await replayStepwise(store, rule, steps);
      continue;
    }
    const kept = (samples) => withEnds(rule.alert ? firing(samples, rule, steps.step) : samples, steps);
    const results = await evaluate(url, rule, steps);
    await write(results.map(({ labels, samples }) => ({ labels, samples: kept(samples) })));
  }
}
