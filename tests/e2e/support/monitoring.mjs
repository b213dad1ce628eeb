// A real Prometheus and Alertmanager with the shipped configuration and rules. Only the addresses
// and the intervals are changed.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import YAML from 'yaml';
import { tempDir, tempFile } from './files.mjs';
import { listen } from './lifetime.mjs';
import { parseValue } from './metrics.mjs';
import { root, tool } from './paths.mjs';
import { get, output, run, startServer } from './processes.mjs';

const shipped = (name) => YAML.parse(fs.readFileSync(path.join(root, 'alerts', name), 'utf8'));

/** Prometheus 3 refuses a page that does not name its format. */
export const sendPage = (response, text) => response.setHeader('content-type', 'text/plain; version=0.0.4').end(text);

/** The flag that makes the Prometheus under test scrape and forward only. */
export async function agentFlag() {
  const isVersion2 = /version 2\./.test(await output(tool('prometheus'), ['--version']));
  return isVersion2 ? '--enable-feature=agent' : '--agent';
}

/** A Prometheus data directory that holds what `batchsight backfill` printed, made as the manual says. */
export async function backfilledData(t, history) {
  const dataDir = tempDir(t);
  const blocks = ['tsdb', 'create-blocks-from', 'openmetrics', '--max-block-duration=744h'];
  await output(tool('promtool'), [...blocks, tempFile(t, 'history.txt', history), dataDir]);
  return dataDir;
}

/** The `data` of an answer of Prometheus's API. With `parameters`, the request is a POST. */
export async function callApi(url, route, parameters) {
  const request = parameters && { method: 'POST', body: new URLSearchParams(parameters) };
  const response = await fetch(`${url}/api/v1/${route}`, { ...request, headers: { 'accept-encoding': 'identity' } });
  const { data, error } = await response.json();
  if (error) throw new Error(`${error} in ${parameters?.query ?? route}`);
  return data;
}

/** The shipped scrape job of the node role, which finds its targets at `exporter`. */
export function nodeDiscovery(exporter) {
  const job = shipped('prometheus.yml').scrape_configs.find((each) => each.job_name === 'batchsight-node');
  const url = exporter.url + new URL(job.http_sd_configs[0].url).pathname;
  return { ...job, scrape_interval: '1s', http_sd_configs: [{ url, refresh_interval: '1s' }] };
}

/** Resolves to what `promtool check metrics` objects to in a page: '' when it is clean. */
export async function lintMetrics(text) {
  const { status, stdout, stderr } = await run(tool('promtool'), ['check', 'metrics'], { input: text });
  return status === 0 ? '' : `status ${status}: ${stdout}${stderr}`;
}

/**
 * Scrapes the servers in `targets` as the job `batchsight` every second, and sends alerts to
 * `alertmanager` if given. `scrapeConfigs` adds jobs, and `dataDir` may hold backfilled blocks. With
 * `store`, it writes there and evaluates no rule.
 */
export async function startPrometheus(t, { targets = [], targetLabels, alertmanager, scrapeConfigs = [], dataDir, address, store } = {}) {
  const config = shipped('prometheus.yml');
  const staticConfigs = (servers, labels) => [{ targets: servers.map((server) => server.address), labels }];
  config.global = { scrape_interval: '1s', scrape_timeout: '1s', evaluation_interval: '1s' };
  config.rule_files = config.rule_files.map((pattern) => path.join(root, 'alerts', pattern));
  config.alerting.alertmanagers = alertmanager ? [{ static_configs: staticConfigs([alertmanager]) }] : [];
  if (store) {
    config.rule_files = [];
    config.remote_write = [{ url: `${store.url}/api/v1/write`, queue_config: { batch_send_deadline: '200ms' } }];
  }
  const exporterJob = config.scrape_configs.find((job) => job.job_name === 'batchsight');
  config.scrape_configs = [{ ...exporterJob, static_configs: staticConfigs(targets, targetLabels) }, ...scrapeConfigs];

  const server = await startServer(t, tool('prometheus'), [
    `--config.file=${tempFile(t, 'prometheus.yml', config)}`,
    `--storage.tsdb.path=${dataDir ?? tempDir(t)}`,
    '--rules.alert.resend-delay=1s',
  ], { address });

  /** An instant query's result as `[{labels, value}]`. */
  const query = async (expression) => {
    const { data } = JSON.parse(await get(`${server.url}/api/v1/query?query=${encodeURIComponent(expression)}`));
    return data.result.map(({ metric, value }) => ({ labels: metric, value: parseValue(value[1]) }));
  };
  /** The value of a query with one result; undefined if it has none. */
  const value = async (expression) => {
    const results = await query(expression);
    if (results.length > 1) throw new Error(`${expression} has ${results.length} results`);
    return results[0]?.value;
  };
  /** The result of `sum by (label) (expression)` as an object. */
  const sumBy = async (label, expression) => {
    const results = await query(`sum by (${label}) (${expression})`);
    return Object.fromEntries(results.map((result) => [result.labels[label], result.value]));
  };
  return { ...server, query, value, sumBy };
}

/**
 * Collects what Alertmanager delivers in `alerts`, as `[{receiver, status, labels, annotations}]`, and
 * message by message in `notifications`.
 */
export async function startWebhook(t) {
  const alerts = [];
  const notifications = [];
  const server = http.createServer(async (request, response) => {
    const { receiver, alerts: delivered } = await json(request);
    notifications.push({ receiver, alerts: delivered });
    alerts.push(...delivered.map((alert) => ({ ...alert, receiver })));
    response.end();
  });
  await listen(t, server);
  return { url: `http://127.0.0.1:${server.address().port}/`, alerts, notifications };
}

/** Routes as shipped, with every receiver delivering to `webhook`. */
export function startAlertmanager(t, { webhook, groupWait = '0s' }) {
  const config = shipped('alertmanager.yml');
  Object.assign(config.route, { group_wait: groupWait, group_interval: '1s' });
  config.templates = [];
  config.receivers = config.receivers.map(({ name }) => ({ name, webhook_configs: [{ url: webhook.url }] }));
  return startServer(t, tool('alertmanager'), [
    `--config.file=${tempFile(t, 'alertmanager.yml', config)}`,
    `--storage.path=${tempDir(t)}`,
    '--cluster.listen-address=',
  ]);
}

/** A VictoriaMetrics or a vmalert, as `program` says. */
const startVictoria = (t, program, flags) =>
  startServer(t, tool(program), flags, { listenFlag: '-httpListenAddr', readyPath: '/health' });

/** With the flags that docs/performance.md gives for its release. */
export async function startVictoriaMetrics(t, flags = []) {
  // Debian's builds print no version. Its 1.112 has this flag, and its 1.79 does not.
  const { stdout, stderr } = await run(tool('victoria-metrics'), ['-help']);
  const staleness = (stdout + stderr).includes('-search.maxDeleteDuration') ? [] : ['-search.maxStalenessInterval=5m'];
  return startVictoria(t, 'victoria-metrics', [`-storageDataPath=${tempDir(t)}`, '-retentionPeriod=100y', ...staleness, ...flags]);
}

/** Evaluates the shipped rules on `store` every few seconds, with no wait before an alert fires. */
export function startVmalert(t, { store, alertmanager, rewrite = (text) => text }) {
  const rules = tempDir(t);
  for (const name of fs.readdirSync(path.join(root, 'alerts/rules'))) {
    const text = fs.readFileSync(path.join(root, 'alerts/rules', name), 'utf8');
    fs.writeFileSync(path.join(rules, name), rewrite(text.replace(/^ +(interval|for): .*\n/gm, '')));
  }
  return startVictoria(t, 'vmalert', [
    `-rule=${rules}/*.yml`,
    `-datasource.url=${store.url}`,
    `-remoteWrite.url=${store.url}`,
    `-notifier.url=${alertmanager.url}`,
    '-evaluationInterval=3s',
    '-remoteWrite.flushInterval=1s',
  ]);
}
