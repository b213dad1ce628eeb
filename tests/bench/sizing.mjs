// The sizing formula of docs/performance.md against a real Prometheus with the shipped rules, which scrapes
// a simulated cluster and its nodes for five minutes. Usage: sizing.mjs [NODES]
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import YAML from 'yaml';
import { now } from '../e2e/support/accounting.mjs';
import { startBatchsight } from '../e2e/support/batchsight.mjs';
import { tempFile } from '../e2e/support/files.mjs';
import { callApi } from '../e2e/support/monitoring.mjs';
import { root, tool } from '../e2e/support/paths.mjs';
import { startServer } from '../e2e/support/processes.mjs';
import { installCluster } from '../site/clusters.mjs';
import { UNTIL_EXIT, mebibytes, scratchDir } from './measure.mjs';

const nodes = Number(process.argv[2] ?? 1000);
const cluster = await installCluster(scratchDir(), { name: 'simulated', scheduler: 'slurm', seed: 1, nodes });
const flags = cluster.flags.map((flag) => flag.replace('history=32d', 'history=1d'));
const exporter = await startBatchsight(UNTIL_EXIT, ['serve', ...flags], { env: cluster.env });
const nodeRole = http.createServer(async (request, response) => response.end(await cluster.ask(now(), 'node-role')));
await once(nodeRole.listen(0, '127.0.0.1'), 'listening');

const config = YAML.parse(fs.readFileSync(path.join(root, 'alerts/prometheus.yml'), 'utf8'));
const [ofCluster, ofNodes] = config.scrape_configs;
ofCluster.static_configs = [{ targets: [exporter.address] }];
ofNodes.static_configs = [{ targets: [`127.0.0.1:${nodeRole.address().port}`], labels: { cluster: cluster.name } }];
delete ofNodes.http_sd_configs;
delete config.alerting;
config.rule_files = [path.join(root, 'alerts/rules/*.yml')];
const prometheus = await startServer(UNTIL_EXIT, tool('prometheus'), [
  `--config.file=${tempFile(UNTIL_EXIT, 'prometheus.yml', config)}`,
  `--storage.tsdb.path=${scratchDir()}`,
]);
await sleep(300_000);
const memory = mebibytes(prometheus, 'VmHWM');

const count = async (query) =>
  Number((await callApi(prometheus.url, 'query', { query: `count(${query})` })).result[0].value[1]);
const terms = {
  nodes: [await count('hpc_node_state'), 'node!="", job_id="", gpu=""', 105],
  GPUs: [await count('hpc_gpu_info'), 'gpu!="", job_id=""', 15],
  'listed jobs': [await count('hpc_job_info'), 'job_id!="", node=""', 16],
  'jobs on nodes': [await count('hpc_job_node_cpus'), 'job_id!="", node!=""', 22],
  owners: [await count('hpc_usage_cpu_allocated_seconds_total'), 'user!="", job_id="", node=""', 65],
};
const rows = {};
let predicted = 3000;
for (const [name, [many, matchers, each]] of Object.entries(terms)) {
  rows[name] = {
    many,
    'series of each': +((await count(`{${matchers}, __name__=~".+"}`)) / many).toFixed(1),
    formula: each,
  };
  predicted += many * each;
}
const { headStats } = await callApi(prometheus.url, 'status/tsdb');
console.table(rows);
console.log(
  `series: ${headStats.numSeries}, by the formula ${predicted}; ${((1024 * memory) / headStats.numSeries).toFixed(1)} KiB each at the peak`,
);
process.exit();
