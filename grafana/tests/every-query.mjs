import assert from 'node:assert/strict';
import { dashboards, nameOf, panelsOf } from './support.mjs';
import { lastEnded } from './truth.mjs';

// Queries that find nothing anywhere on the simulated site, by their panel and a piece of their text.
const LACKING = [
  ['Is waiting getting worse?', 'offset 7d', 'the past is shorter than a week'],
  ['Jobs', 'virtual_memory', 'neither Slurm nor LSF lists it'],
  ['Jobs', 'state="suspended"', 'no simulated job is suspended'],
  ['Timeline', 'reason_class', 'one job waits for few of the reasons'],
  ['Each GPU', 'hpc_gpu_throttled', 'only the faulty card runs hot, and only at times'],
  ['Each GPU', 'hpc_gpu_xid_last', 'no card has had an error in the last hour'],
];

/** The variables with which to open each dashboard: between them, every query has something to find. */
async function visits(site) {
  const { open } = site;
  const jobs = await open('jobs');
  const rows = await jobs.table('Jobs');
  const first = (cluster, matches) => ({
    cluster,
    job_id: rows.find((row) => row.Cluster === cluster && matches(row)).Job,
  });
  const expected = (await jobs.table('Pending jobs')).find((row) => row['Expected start']);
  const arrays = await jobs.table('Arrays');
  const users = new Set([
    'user07',
    'user19',
    ...arrays.map((row) => row.User),
    ...rows.filter((row) => row.Exception).map((row) => row.User),
  ]);
  const nodes = (await (await open('gpus')).table('Each GPU')).filter((row) => row.Fault || row['Idle for']);
  return {
    job: [
      first('simulated', (row) => row.GPUs > 0 && row.State === 'running'),
      first('simulated', (row) => row.Code === 'COMPLETED'),
      first('sim-lsf', (row) => row.Exception && row.Code === 'RUN'),
      { cluster: expected.Cluster, job_id: expected.Job },
      { cluster: 'simulated', job_id: await lastEnded(site, /COMPLETED.*gpu:a100/) },
    ],
    'my-usage': [...users, expected.User].map((user) => ({ user })),
    node: ['cpu004', 'cloud001', 'mem001', ...nodes.map((row) => row.Node)].map((node) => ({ node })),
    usage: [{}, { by: 'job_group', depth: '1' }, { by: 'user', prefix: 'hpc:' }],
    fairshare: [{}, { parent: 'climate' }],
    load: [{}, { host_group: 'queue/gpu', metric: 'host_disk_written_bytes_per_second' }],
  };
}

export async function checkEveryQuery(t, site) {
  const chosenByName = await visits(site);
  for (const dashboard of dashboards) {
    await t.test(`each query of ${dashboard.uid} runs, and finds something`, async () => {
      const panels = panelsOf(dashboard);
      const unanswered = new Map(panels.flatMap(({ title, targets }) => targets.map((target) => [target, title])));
      for (const chosen of chosenByName[nameOf(dashboard)] ?? [{}]) {
        const page = await site.open(nameOf(dashboard), chosen);
        const withoutOptions = Object.keys(page.options).filter((name) => page.options[name].length === 0);
        // Only Grid Engine has departments.
        assert.deepEqual(
          withoutOptions.filter((name) => name !== 'department'),
          [],
        );
        if (dashboard.annotations.list?.length) assert.ok((await page.events()).length > 0);
        for (const panel of panels) {
          if (panel.type === 'table') await page.rowsOf(panel);
          (await page.results(panel)).forEach((found, index) => {
            assert.ok(
              found.every(({ points }) => points.every(([, value]) => Number.isFinite(value))),
              panel.title,
            );
            if (found.length > 0) unanswered.delete(panel.targets[index]);
          });
        }
      }
      const isExplained = ([{ expr }, title]) =>
        LACKING.some(([panel, text]) => panel === title && expr.includes(text));
      assert.deepEqual(
        [...unanswered].filter((entry) => !isExplained(entry)).map(([{ expr }, title]) => `${title}: ${expr}`),
        [],
      );
    });
  }
}

/** The two differ at a window's edges, where Prometheus extrapolates, so figures over one get some room. */
function differences(expr, ours, theirs) {
  const byLabels = (found) =>
    new Map(found.map(({ labels, value }) => [JSON.stringify(Object.entries(labels).sort()), value]));
  const [expected, actual] = [byLabels(ours), byLabels(theirs)];
  const room = expr.includes('[') ? 0.05 * Math.max(...expected.values(), 0) : 0;
  // For the same reason, they may pick another line as the last of the largest.
  const unranked = expr.includes('@ end()') ? 0 : NaN;
  const agrees = (key) => {
    const [one, other] = [actual.get(key) ?? unranked, expected.get(key) ?? unranked];
    return Math.abs(one - other) <= room + 1e-6 * Math.abs(other) + 1e-9;
  };
  return [...new Set([...expected.keys(), ...actual.keys()])]
    .filter((key) => !agrees(key))
    .map((key) => `${key}: ${actual.get(key)} for ${expected.get(key)}`);
}

export async function checkSameAnswers(t, site, other) {
  const chosenByName = await visits(site);
  for (const dashboard of dashboards) {
    await t.test(`${dashboard.uid} gives the same answers on both`, async () => {
      const [chosen] = chosenByName[nameOf(dashboard)] ?? [{}];
      const pages = [await site.open(nameOf(dashboard), chosen), await other.open(nameOf(dashboard), chosen)];
      const found = [];
      for (const panel of panelsOf(dashboard)) {
        const [ours, theirs] = await Promise.all(pages.map((page) => page.results(panel)));
        panel.targets.forEach(({ expr, refId }, i) =>
          found.push(
            ...differences(expr, ours[i], theirs[i])
              .slice(0, 1)
              .map((text) => `${panel.title} ${refId} ${text}`),
          ),
        );
      }
      assert.deepEqual(found, []);
    });
  }
}
