// The site's past in a real Prometheus: the real exporter polls the simulator on a clock that leaps.
import { tempDir, tempFile } from '../e2e/support/files.mjs';
import { parseMetrics, parseValue } from '../e2e/support/metrics.mjs';
import { tool } from '../e2e/support/paths.mjs';
import { startServer } from '../e2e/support/processes.mjs';
import { startPast } from './past.mjs';
import { remoteWrite, withEnds } from './remote-write.mjs';
import { replayRules } from './rules.mjs';

export const STEP = 120;
// The longest that leaves two samples in the node rules' windows of two minutes, on Prometheus 3.
const NODE_STEP = 60;

/** Gathers the pages of one scrape target. */
function scraped() {
  const samplesByText = new Map();
  return {
    add(page, time) {
      for (const line of page.split('\n')) {
        if (!line || line.startsWith('#')) continue;
        const blank = line.lastIndexOf(' ');
        const text = line.slice(0, blank);
        const samples = samplesByText.get(text) ?? samplesByText.set(text, []).get(text);
        samples.push(time, parseValue(line.slice(blank + 1)));
      }
    },
    *series(target, steps) {
      for (const [text, flat] of samplesByText) {
        const [{ name, labels }] = parseMetrics(`${text} 0\n`).samples;
        const samples = Array.from({ length: flat.length / 2 }, (_, i) => [flat[2 * i], flat[2 * i + 1]]);
        yield { labels: { __name__: name, ...target, ...labels }, samples: withEnds(samples, steps) };
      }
    },
  };
}

async function scrapeCluster(t, cluster, { from, to, step }, flags, advance) {
  const exporter = startPast(t, cluster, step, flags);
  const pages = scraped();
  for (let time = from; time <= to; time += step) {
    pages.add(`up 1\n${await exporter.pageAt(time)}`, time);
    advance(step / (to - from + step));
  }
  await exporter.stop();
  return pages;
}

async function scrapeNodes(cluster, { from, to, step }, advance) {
  const pages = scraped();
  for (let time = from; time <= to; time += step) {
    pages.add(await cluster.ask(time, 'node-role'), time);
    advance(step / (to - from + step));
  }
  return pages;
}

/** Starts a Prometheus that takes remote writes from a period of so many `hours`. */
export async function startReceiver(t, hours, dataDir = tempDir(t)) {
  const prometheus = await startServer(t, tool('prometheus'), [
    `--config.file=${tempFile(t, 'prometheus.yml', {})}`,
    `--storage.tsdb.path=${dataDir}`,
    // It takes samples only for the last half of a block.
    `--storage.tsdb.min-block-duration=${Math.ceil(2 * hours) + 2}h`,
    `--storage.tsdb.max-block-duration=${Math.ceil(2 * hours) + 2}h`,
    '--web.enable-remote-write-receiver',
    '--web.enable-admin-api',
  ]);
  return { ...prometheus, dataDir };
}

/**
 * Starts a Prometheus that holds the `hours` until `to`, a multiple of STEP. `instances` has the
 * addresses of each cluster's exporters, and each of `mirrors` is written the same samples.
 * `progress` is called with the part done.
 */
export async function startWithHistory(t, clusters, { to, hours, instances, mirrors = [], dataDir, progress }) {
  const steps = { from: to - Math.round(hours * 3600), to, step: STEP };
  let done = 0;
  /** For a stage that takes about this share of the time. */
  const stage = (share) => (part) => progress?.((done += share * part));
  progress?.(0);
  const prometheus = await startReceiver(t, hours, dataDir);
  const write = (series) => remoteWrite([prometheus, ...mirrors], series);
  const ofNodes = async (cluster) => {
    const nodeSteps = { ...steps, step: NODE_STEP };
    const pages = await scrapeNodes(cluster, nodeSteps, stage(0.15));
    await write(pages.series({ job: 'batchsight-node', instance: 'nodes', cluster: cluster.name }, nodeSteps));
  };
  const ofCluster = async ([key, cluster]) => {
    const hasNodeRole = key === 'slurm';
    if (hasNodeRole) await ofNodes(cluster);
    const flags = hasNodeRole ? [`--prometheus.url=${prometheus.url}`] : [];
    const pages = await scrapeCluster(t, cluster, steps, flags, stage(hasNodeRole ? 0.6 : 0));
    for (const instance of instances[key]) {
      await write(pages.series({ job: 'batchsight', instance }, steps));
    }
  };
  await Promise.all(Object.entries(clusters).map(ofCluster));
  await replayRules({ url: prometheus.url, write }, steps, stage(0.25));
  return { ...prometheus, steps };
}
