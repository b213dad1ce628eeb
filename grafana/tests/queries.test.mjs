// The dashboards on a real Prometheus that holds the simulated site's morning. Two exporters watch
// the Slurm cluster. Beside the two busy clusters there is an empty one, a Torque log, and
// Grid Engine's resource quotas.
import fs from 'node:fs';
import { test } from 'node:test';
import { GIB, HOUR, torqueRecord } from '../../tests/e2e/support/accounting.mjs';
import { standIns, tempDir, tempFile } from '../../tests/e2e/support/files.mjs';
import { startVictoriaMetrics } from '../../tests/e2e/support/monitoring.mjs';
import { recordingDir } from '../../tests/e2e/support/paths.mjs';
import { get } from '../../tests/e2e/support/processes.mjs';
import { printOpenServer, printReply } from '../../tests/e2e/support/replies.mjs';
import { installCluster, installClusters } from '../../tests/site/clusters.mjs';
import { startWithHistory } from '../../tests/site/history.mjs';
import { checkAgreement } from './agreement.mjs';
import { checkEveryQuery, checkSameAnswers } from './every-query.mjs';
import { checkFigures } from './figures.mjs';
import { dashboardNamed } from './support.mjs';
import { view } from './viewer.mjs';

const NOON = Date.UTC(2025, 2, 12, 12) / 1000;
const HOURS = 9;

/** Two jobs whose efficiency can be worked out by hand: 4 of 16 CPU-hours, and 1 of 1. */
function torqueLog(t) {
  const end = NOON - 600;
  const log = tempFile(t, 'log', torqueRecord({ id: 9, end: NOON - 20 * HOUR, group: 'arts' }));
  const records = [
    { id: 1, end, cpus: 8, run: 2 * HOUR, cpu: 4 * HOUR, limit: 4 * HOUR, memory: 32 * GIB, peak: 8 * GIB },
    { id: 2, end, user: 'bob' },
  ];
  const reply = (name) => printReply('torque-empty', name);
  const qstat = `case "$*" in *-B*) ${printOpenServer('torque-empty')} ;; *-Q*) ${reply('qstat-queues')} ;; *) ${reply('qstat-jobs')} ;; esac`;
  return {
    name: 'lab',
    env: { PATH: standIns(t, { qstat, pbsnodes: reply('pbsnodes') }).bin },
    flags: ['--scheduler=torque', '--cluster=lab', `--accounting.path=${log}`],
    advance: (time) => time === end && fs.appendFileSync(log, records.map(torqueRecord).join('')),
  };
}

const resourceQuotas = {
  name: 'grid',
  env: {},
  flags: [
    `--replay=${recordingDir('gridengine-busy')}`,
    '--cluster=grid',
    ...['jobs', 'nodes', 'queues', 'reservations', 'licenses', 'fairshare', 'accounting'].map((name) => `--no-collector.${name}`),
  ],
  advance() {},
};

test('dashboards', async (t) => {
  const dir = tempDir(t);
  const clusters = {
    ...(await installClusters(dir, { nodes: 24 })),
    empty: await installCluster(dir, { name: 'empty', scheduler: 'slurm', seed: 1, nodes: 1, more: ['--jobs=0'] }),
    torque: torqueLog(t),
    gridengine: resourceQuotas,
  };
  clusters.slurm.flags.push('--web.external-url=https://hpc.example.org');
  const instances = { slurm: ['a:10341', 'b:10341'], lsf: ['c:10341'], empty: ['d:10341'], torque: ['e:10341'], gridengine: ['f:10341'] };
  const victoria = await startVictoriaMetrics(t);
  const { url, steps } = await startWithHistory(t, clusters, {
    to: NOON,
    hours: HOURS,
    instances,
    mirrors: [victoria],
  });
  await get(`${victoria.url}/internal/force_flush`);
  const siteAt = (address) => ({
    ...clusters,
    ...steps,
    url: address,
    open: (name, chosen, period) => view(address, dashboardNamed(name), { ...steps, ...period }, chosen),
  });

  for (const [store, address] of Object.entries({ Prometheus: url, VictoriaMetrics: victoria.url })) {
    await t.test(`on ${store}`, async (t) => {
      await checkEveryQuery(t, siteAt(address));
      await checkFigures(t, siteAt(address));
      await checkAgreement(t, siteAt(address));
    });
  }
  await checkSameAnswers(t, siteAt(url), siteAt(victoria.url));
});
