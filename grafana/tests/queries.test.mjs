// The dashboards' queries on a real Prometheus. It scrapes two exporters of one simulated cluster,
// one of a healthy cluster with no jobs, and one whose scheduler is down.
import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import { simulatedCluster, startBatchsight } from '../../tests/e2e/support/batchsight.mjs';
import { standIns } from '../../tests/e2e/support/files.mjs';
import { eventually } from '../../tests/e2e/support/lifetime.mjs';
import { startPrometheus } from '../../tests/e2e/support/monitoring.mjs';
import { get, output } from '../../tests/e2e/support/processes.mjs';
import { dashboards, panelsOf, queriesOf } from './support.mjs';

const AFTERNOON = { BATCHSIGHT_SIM_TIME: String(Date.UTC(2025, 2, 12, 15) / 1000) };
const overview = dashboards.find(({ uid }) => uid === 'batchsight-overview');
const panel = (title) => panelsOf(overview).find((candidate) => candidate.title === title);

const sum = (numbers) => numbers.reduce((total, number) => total + Number(number), 0);

async function startSite(t) {
  const busy = await simulatedCluster(t);
  const empty = await simulatedCluster(t, ['--nodes', '1', '--jobs', '0']);
  const refusal = 'echo "Unable to contact slurm controller" >&2; exit 1';
  const dead = standIns(t, { squeue: refusal, scontrol: refusal, sdiag: refusal, sshare: refusal });
  const serve = (cluster, env) =>
    startBatchsight(t, ['serve', '--scheduler=slurm', `--cluster=${cluster}`], { env: { ...env, ...AFTERNOON } });
  const targets = await Promise.all([
    serve('busy', busy.env),
    serve('busy', busy.env),
    serve('empty', empty.env),
    serve('dead', { ...empty.env, PATH: dead.bin }),
  ]);
  const prometheus = await startPrometheus(t, { targets });
  await eventually('every source to be polled and scraped', async () => {
    assert.equal(await prometheus.value('count(hpc:source_up{source="jobs"})'), targets.length);
    assert.equal(await prometheus.value('min(hpc:source_up{cluster!="dead"})'), 1);
    assert.equal(await prometheus.value('min(batchsight_source_polls_total) > bool 0'), 1);
  });
  const ask = async (program, ...args) =>
    (await output(path.join(busy.bin, program), args, { env: AFTERNOON })).trim().split('\n');
  return { prometheus, ask };
}

async function evaluate(prometheus, { expr, range }, cluster) {
  const query = expr.replaceAll('$cluster', cluster);
  if (!range) return prometheus.query(query);
  const end = Math.ceil(Date.now() / 1000);
  const parameters = new URLSearchParams({ query, start: end - 60, end, step: 1 });
  const { data } = JSON.parse(await get(`${prometheus.url}/api/v1/query_range?${parameters}`));
  return data.result.map(({ metric, values }) => ({ labels: metric, value: Number(values.at(-1)[1]) }));
}

/** The busy cluster's figures, counted from what its scheduler prints. */
async function trueFigures(ask) {
  const jobs = (await ask('squeue', '-O', 'State:|,Partition:|,ArrayTaskID:')).map((line) => {
    const [state, queue, tasks] = line.split('|');
    const [first, last] = tasks.split('-');
    return { state, queue, tasks: last ? last - first + 1 : 1 };
  });
  const count = (state, queue) =>
    sum(jobs.filter((job) => job.state === state && (!queue || job.queue === queue)).map(({ tasks }) => tasks));
  const nodes = await ask('scontrol', 'show', 'node');
  const cpus = (key, lines) => sum(lines.map((line) => new RegExp(` ${key}=(\\d+)`).exec(line)[1]));
  return {
    count,
    nodesOut: nodes.filter((line) => / State=(DOWN|\S*DRAIN)/.test(line)).length,
    cpus: cpus('CPUTot', nodes),
    allocatedCpus: cpus('CPUAlloc', nodes),
    poweredOffCpus: cpus('CPUTot', nodes.filter((line) => / State=IDLE\S*\+POWER/.test(line))),
  };
}

test('dashboard queries', async (t) => {
  const { prometheus, ask } = await startSite(t);
  const results = (title, cluster, index = 0) => evaluate(prometheus, panel(title).targets[index], cluster);
  const values = async (...args) => (await results(...args)).map(({ value }) => value);

  await t.test('each has a result, for one cluster and for all', async () => {
    for (const query of dashboards.flatMap(queriesOf)) {
      for (const cluster of ['busy', '(busy|empty|dead)']) {
        await eventually(`${query.title}: ${query.expr}`, async () => {
          const found = await evaluate(prometheus, query, cluster);
          assert.ok(found.length > 0 && found.every(({ value }) => Number.isFinite(value)));
        });
      }
    }
  });

  await t.test("two exporters of one cluster give the scheduler's own figures", async () => {
    const truth = await trueFigures(ask);
    assert.deepEqual(await values('Jobs running', 'busy'), [truth.count('RUNNING')]);
    assert.deepEqual(await values('Jobs waiting', 'busy'), [truth.count('PENDING')]);
    assert.deepEqual(await values('Nodes out', 'busy'), [truth.nodesOut]);
    assert.equal((await results('Nodes out of service', 'busy')).length, truth.nodesOut);
    assert.deepEqual(await values('Exceptions', 'busy'), [(await results('Job exceptions', 'busy')).length]);
    assert.deepEqual(await values('CPUs taken', 'busy'), [truth.allocatedCpus / (truth.cpus - truth.poweredOffCpus)]);

    const stacked = async (title) =>
      sum((await Promise.all(panel(title).targets.map((_, i) => values(title, 'busy', i)))).flat());
    assert.equal(await stacked('CPUs'), truth.cpus);
    assert.equal(await stacked('Why jobs wait'), truth.count('PENDING'));

    const { renameByName } = panel('Queues').transformations.at(-1).options;
    const waiting = panel('Queues').targets.findIndex(({ refId }) => renameByName[`Value #${refId}`] === 'Waiting');
    const rows = await results('Queues', 'busy', waiting);
    assert.equal(rows.length, (await ask('scontrol', 'show', 'partition')).length);
    for (const { labels, value } of rows) assert.equal(value, truth.count('PENDING', labels.queue), labels.queue);
  });

  await t.test('an empty cluster shows zeros', async () => {
    for (const title of ['CPUs taken', 'Jobs running', 'Jobs waiting', 'Nodes out', 'Exceptions']) {
      assert.deepEqual(await values(title, 'empty'), [0], title);
    }
  });

  await t.test('an outage shows as one, and as no figure at all', async () => {
    assert.deepEqual(await values('Scheduler', 'dead'), [0]);
    assert.deepEqual(await values('Scheduler', 'busy'), [1]);
    for (const query of queriesOf(overview)) {
      if (['$cluster', 'Scheduler', 'Sources'].includes(query.title)) continue;
      assert.deepEqual(await evaluate(prometheus, query, 'dead'), [], query.expr);
    }
  });
});
