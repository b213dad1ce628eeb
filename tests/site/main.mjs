// The simulated site of scripts/run, in --dir. The commands are:
//   install  writes the clusters, and in SCHEDULER.args how to start each one's exporter;
//   past     brings the ledgers and the data directory --prometheus up to now;
//   serve    serves the node role's series of every node.
// The file `until` says how far the history goes. It is absent while the history is incomplete.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { sendPage } from '../e2e/support/monitoring.mjs';
import { installClusters } from './clusters.mjs';
import { STEP, startWithHistory } from './history.mjs';
import { progressBar } from './progress.mjs';

const names = ['dir', 'nodes', 'seed', 'history', 'prometheus', 'slurm', 'lsf', 'grafana', 'listen'];
const { values: flags, positionals } = parseArgs({
  options: Object.fromEntries(names.map((name) => [name, { type: 'string' }])),
  allowPositionals: true,
});
const now = () => Math.floor(Date.now() / 1000);
const untilFile = path.join(flags.dir, 'until');
const clusters = await installClusters(flags.dir, { nodes: Number(flags.nodes), seed: Number(flags.seed) });

function install() {
  for (const [scheduler, { env, flags: own }] of Object.entries(clusters)) {
    const lines = [...Object.entries(env).map(([key, value]) => `${key}=${value}`), ...own];
    fs.writeFileSync(path.join(flags.dir, `${scheduler}.args`), `${lines.join('\n')}\n`);
  }
}

async function past() {
  const until = fs.existsSync(untilFile) ? Number(fs.readFileSync(untilFile, 'utf8')) : 0;
  fs.rmSync(untilFile, { force: true });
  for (const [key, cluster] of Object.entries(clusters)) {
    cluster.flags.push(`--web.external-url=http://${flags[key]}`, `--grafana.url=http://${flags.grafana}`);
  }

  const to = now() - (now() % STEP);
  const steps = Math.min((flags.history * 3600) / STEP, Math.floor((to - until) / STEP) - 1);
  const hours = (steps * STEP) / 3600;
  // What a test would undo at its end is undone when this process ends.
  const prometheus = await startWithHistory({ after() {} }, clusters, {
    to,
    hours,
    instances: { slurm: [clusters.slurm.name], lsf: [clusters.lsf.name] },
    dataDir: flags.prometheus,
    progress: progressBar(`Simulating ${Number(hours.toFixed(1))} h of history for Prometheus`),
  });
  await prometheus.stop();
  fs.writeFileSync(untilFile, String(to));
}

async function serve() {
  const advance = async () => {
    await clusters.lsf.advance(now());
    fs.writeFileSync(untilFile, String(now()));
  };
  await advance();
  setInterval(advance, 15_000);
  const [host, port] = flags.listen.split(':');
  http
    .createServer(async (request, response) => sendPage(response, await clusters.slurm.ask(now(), 'node-role')))
    .listen(Number(port), host);
}

await { install, past, serve }[positionals[0]]();
