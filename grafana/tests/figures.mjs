// The headline figures and tables, against what the schedulers print.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { GIB, HOUR } from '../../tests/e2e/support/accounting.mjs';
import { root } from '../../tests/e2e/support/paths.mjs';
import { get } from '../../tests/e2e/support/processes.mjs';
import { cpuHoursByGroup, diagnostics, lastEnded, listedJobs, near, slurmNodes, sum, unusedGpus } from './truth.mjs';

const SLURM = { cluster: 'simulated' };
const LSF = { cluster: 'sim-lsf' };

const column = (rows, key, title) => Object.fromEntries(rows.map((row) => [row[key], row[title]]));
const isOut = ({ state }) => /^DOWN|DRAIN/.test(state);

export async function checkFigures(t, site) {
  const { open, from, to } = site;
  const jobs = await listedJobs(site, to);
  const nodes = await slurmNodes(site, to);
  const tally = (cluster, matches, weight = () => 1) =>
    sum(jobs[cluster].filter(matches).map((job) => job.tasks * weight(job)));
  const cpus = (job) => job.cpus;

  await t.test('jobs and queues, whether one exporter watches or two', async () => {
    const queues = await (await open('queues')).table('Queues');
    for (const cluster of Object.keys(jobs)) {
      const overview = await open('overview', { cluster });
      const waiting = tally(cluster, (job) => job.state === 'pending');
      assert.equal(
        await overview.stat('Jobs running'),
        tally(cluster, (job) => job.state === 'running'),
      );
      assert.equal(await overview.stat('Jobs pending'), waiting);
      assert.equal(sum((await overview.lines('Why jobs wait')).map(({ value }) => value)), waiting);
      for (const row of queues.filter(({ Cluster }) => Cluster === cluster)) {
        const waitsHere = (job) => job.state === 'pending' && job.queue === row.Queue;
        assert.equal(row.Pending, tally(cluster, waitsHere));
        assert.equal(row['CPUs queued'] + row['CPUs blocked'], tally(cluster, waitsHere, cpus));
      }
    }
    assert.equal(queues.filter(({ Cluster }) => Cluster in jobs).length, 12);
  });

  await t.test('capacity, use and nodes', async () => {
    const overview = await open('overview', SLURM);
    const on = nodes.filter(({ state }) => !state.includes('POWER'));
    const total = (some, key) => sum(some.map((node) => node[key]));
    near(await overview.stat('CPUs allocated'), total(nodes, 'allocated') / total(on, 'cpus'), 0.02, 'allocated');
    near(await overview.stat('CPUs used'), total(on, 'load') / total(on, 'cpus'), 0.05, 'used');
    const stack = (await overview.lines('CPUs')).filter(({ legend }) => legend !== 'used');
    assert.equal(sum(stack.map(({ value }) => value)), total(nodes, 'cpus'));
    const out = nodes.filter(isOut).map(({ name }) => name);
    assert.equal(await overview.stat('Nodes offline'), out.length);
    assert.deepEqual((await overview.table('Nodes out of service')).map((row) => row.Node).sort(), out.sort());

    const load = await open('load', SLURM);
    assert.equal(await load.stat('Hosts down'), nodes.filter(({ state }) => state.startsWith('DOWN')).length);
    assert.deepEqual(column(await load.table('Hosts'), 'Node', 'Used'), column(nodes, 'name', 'allocated'));
    const free = nodes.filter((node) => node.freeGpus > 0 && !isOut(node));
    assert.deepEqual(
      column(await (await open('gpus', SLURM)).table('Free GPUs by node'), 'Node', 'Free'),
      column(free, 'name', 'freeGpus'),
    );
  });

  await t.test('two clusters that reuse job ids are not mixed', async () => {
    const rows = await (await open('jobs', { state: 'running' })).table('Jobs');
    const running = (cluster) => jobs[cluster].filter((job) => job.state === 'running' && !job.isTask);
    const reused = running('simulated').filter(({ id, user }) =>
      running('sim-lsf').some((job) => job.id === id && job.user !== user),
    );
    assert.ok(reused.length > 0);
    for (const cluster of Object.keys(jobs)) {
      for (const { id, user, cpus } of running(cluster)) {
        const found = rows.filter((row) => row.Cluster === cluster && row.Job === id);
        assert.deepEqual(
          found.map((row) => [row.User, row.CPUs]),
          [[user, cpus]],
          `${cluster} ${id}`,
        );
      }
      const { id } = reused[0];
      const page = await open('job', { cluster, job_id: id });
      assert.equal((await page.table('Job $job_id'))[0].User, running(cluster).find((job) => job.id === id).user);
      assert.equal((await page.table('Commands'))[0]['Kill'], `batchsight job kill ${id}`);
    }
  });

  await t.test("an array's tasks add up to the 48 that were submitted", async () => {
    const page = await open('jobs');
    const arrays = await page.table('Arrays');
    assert.ok(arrays.length >= 2);
    for (const row of arrays)
      assert.deepEqual([row.Tasks, row.Pending + row.Running + row.Done + row.Failed], [48, 48]);
    const task = (await page.table('Jobs')).find((row) => row.Code === 'RUN' && row.Job.includes('_')).Job;
    const [commands] = await (await open('job', { ...LSF, job_id: task })).table('Commands');
    assert.equal(commands['Output'], `batchsight job logs ${task}`);
    const rest = (await page.table('Jobs')).find((row) => row.Job.endsWith('_*'));
    const [ofRest] = await (await open('job', { cluster: rest.Cluster, job_id: rest.Job })).table('Commands');
    assert.equal(ofRest['Show'], `batchsight job show ${rest.Job.slice(0, -2)}`);
    assert.ok(!ofRest['Kill']);
  });

  await t.test('each query for those who come from another Slurm exporter has an answer', async () => {
    const page = fs.readFileSync(path.join(root, 'docs/slurm-exporters.md'), 'utf8');
    const queries = [...page.matchAll(/`([^`]*\b(?:hpc|batchsight)[_:][^`]*)`/g)].map(([, query]) => query);
    assert.ok(queries.length > 40);
    for (const query of queries) {
      const reply = await get(`${site.url}/api/v1/query?${new URLSearchParams({ query, time: to })}`);
      assert.notDeepEqual(JSON.parse(reply).data.result, [], query);
    }
  });

  await t.test("Table rows keeps the largest jobs, and a user's page only that user's", async () => {
    const largest = await (await open('jobs', { ...SLURM, state: 'running', rows: '3' })).table('Jobs');
    const sizes = jobs.simulated
      .filter((job) => job.state === 'running')
      .map(cpus)
      .sort((a, b) => b - a);
    assert.deepEqual(
      largest.map((row) => row.CPUs).sort((a, b) => b - a),
      sizes.slice(0, 3),
    );
    const mine = await open('my-usage', { ...SLURM, user: 'user19' });
    assert.equal(
      (await mine.table('Running jobs')).length,
      tally('simulated', (job) => job.state === 'running' && job.user === 'user19'),
    );
    assert.deepEqual((await mine.table('Disk')).map((row) => row.Owner).sort(), ['earth', 'user19']);
    for (const user of ['.*', 'x"} or up{job="', '']) {
      assert.deepEqual(await (await open('my-usage', { ...SLURM, user })).table('Running jobs'), []);
    }
  });

  await t.test("each group's CPU-hours are sacct's, from the scraped series and from their copies", async () => {
    const start = from + HOUR;
    const truth = await cpuHoursByGroup(site, start, to);
    for (const [prefix, tolerance] of [
      ['hpc_', 0.02],
      ['hpc:', 0.05],
    ]) {
      const page = await open('usage', { ...SLURM, prefix }, { from: start });
      const shown = column(await page.table('In the time range, by ${by:text}'), 'Group', 'CPU-hours');
      assert.deepEqual(Object.keys(shown).sort(), Object.keys(truth).sort());
      for (const group in truth) near(shown[group], truth[group], tolerance, group);
      near(await page.stat('CPU-hours'), sum(Object.values(truth)), tolerance, 'all');
    }
    const twiceAsLong = await open('usage', SLURM, { from: from - (to - from) });
    near(await twiceAsLong.stat('Period with data'), 0.5, 0.02, 'coverage');
  });

  await t.test('job groups roll up', async () => {
    const rows = await (await open('usage', { ...LSF, by: 'job_group', depth: '1' })).table('Now, by ${by:text}');
    const held = (top) => tally('sim-lsf', (job) => job.state === 'running' && job.group.startsWith(top), cpus);
    assert.deepEqual(column(rows, 'Job group', 'Running slots'), {
      '/engineering': held('/engineering'),
      '/science': held('/science'),
    });
  });

  await t.test('efficiency of one job and of its group, and what to ask for', async () => {
    const job = await open('job', { cluster: 'lab', job_id: '1' });
    const figures = await Promise.all(
      ['CPU efficiency', 'Memory used', 'Time used', 'Outcome'].map((title) => job.stat(title)),
    );
    assert.deepEqual(figures, [0.25, 0.25, 0.5, 'completed']);
    for (const [title, used, asked] of [
      ['CPUs', 2, 8],
      ['Memory', 8 * GIB, 32 * GIB],
      ['Time', 2 * HOUR, 4 * HOUR],
    ]) {
      const advice = await job.stat(title, 'Suggested');
      assert.ok(advice >= used && advice < asked, `${title}: ${advice}`);
    }
    const group = await open('usage', { cluster: 'lab', group: 'physics', by: 'user' });
    near(await group.stat('CPU efficiency'), 5 / 17, 1e-9, 'efficiency');
    const members = await group.table('In the time range, by ${by:text}');
    assert.deepEqual(column(members, 'User', 'CPU eff.'), { alice: 0.25, bob: 1 });
  });

  await t.test('a job that ran out of memory says so, and is told to ask for more', async () => {
    const job = await open('job', { ...SLURM, job_id: await lastEnded(site, /OUT_OF_MEMORY/) });
    assert.equal(await job.stat('Memory used'), -1, 'the value that is shown as Out of memory');
    assert.ok((await job.stat('Memory', 'Suggested')) > (await job.stat('Memory', 'Requested')));
  });

  await t.test('GPUs that have been held unused for over an hour are counted once', async () => {
    const [before, now] = [await unusedGpus(site, to - HOUR - 600), await unusedGpus(site, to)];
    const idle = now.filter((card) => before.includes(card));
    assert.ok(idle.length > 0);
    assert.equal(await (await open('gpus', SLURM)).stat('Allocated, idle'), idle.length);
  });

  await t.test('the cloud node that is reclaimed at eleven is the one loss, at the configured price', async () => {
    const page = await open('autoscaler', SLURM);
    assert.equal(await page.stat('Nodes lost'), 1);
    assert.deepEqual(
      (await page.events()).map(({ labels, value }) => [labels.node, value / 1000]),
      [['cloud002', to - HOUR]],
    );
    const [spot] = await page.table('Each class');
    const busyHours = sum(
      (await page.lines('Cloud nodes'))
        .find(({ legend }) => legend === 'busy')
        .points.map(([, count], i, all) => (count * (all[1][0] - all[0][0])) / HOUR),
    );
    near(spot['Busy cost'], 0.42 * busyHours, 0.05, 'cost');
    near(
      sum((await page.table('Estimated cost by project')).map((row) => row['Month so far'])),
      spot['Busy cost'],
      0.05,
      'shares',
    );
  });

  await t.test("why cycles ended and how far backfill got are sdiag's", async () => {
    const page = await open('health', SLURM, { from: to - 2 * HOUR });
    const [before, now] = [await diagnostics(site, to - 20 * 60), await diagnostics(site, to)];
    const lastOf = async (title) =>
      Object.fromEntries((await page.lines(title)).map(({ labels, legend, value }) => [labels.reason ?? legend, value]));
    const inLastBar = (...figure) => now(...figure) - before(...figure);
    assert.deepEqual(await lastOf('Why main cycles ended'), {
      end_job_queue: inLastBar('Main scheduler exit', 'End of job queue'),
      max_rpc_cnt: inLastBar('Main scheduler exit', 'Hit max_rpc_cnt'),
    });
    assert.deepEqual(await lastOf('Why backfill cycles ended'), {
      end_job_queue: inLastBar('Backfill exit', 'End of job queue'),
      state_changed: inLastBar('Backfill exit', 'System state changed'),
    });
    const backfill = (label) => now('Backfilling stats', label);
    assert.deepEqual(await lastOf('Backfill depth'), {
      queued: backfill('Last queue length'),
      considered: backfill('Last depth cycle'),
      tried: backfill('Last depth cycle (try sched)'),
    });
    assert.deepEqual(await lastOf('Backfill table'), {
      last: backfill('Last table size'),
      mean: backfill('Mean table size'),
    });
  });

  await t.test('an empty cluster shows zeros', async () => {
    const page = await open('overview', { cluster: 'empty' });
    for (const title of ['CPUs allocated', 'Jobs running', 'Jobs pending', 'Nodes offline', 'Idle or overrun']) {
      assert.equal(await page.stat(title), 0, title);
    }
  });

  await t.test('an outage shows as one, and as no figure at all', async () => {
    const outage = { to: from + HOUR + 20 * 60 };
    const health = await open('health', LSF, outage);
    assert.deepEqual([await health.stat('Exporter'), await health.stat('Scheduler')], [1, 0]);
    assert.ok((await health.stat('Age of job data')) >= 20 * 60);
    const titles = {
      overview: ['CPUs allocated', 'CPUs used', 'Jobs running', 'Jobs pending', 'Nodes offline', 'Idle or overrun'],
      queues: ['CPUs queued', 'CPUs blocked', 'CPUs idle', 'Starts per minute'],
      jobs: ['CPUs allocated', 'Suspended', 'In error'],
      load: ['Hosts up', 'Hosts down'],
      gpus: ['Free now', 'Requested'],
      autoscaler: ['Powered on'],
    };
    for (const [name, stats] of Object.entries(titles)) {
      const page = await open(name, LSF, outage);
      for (const title of stats) assert.equal(await page.stat(title), undefined, title);
    }
    for (const { points } of await (await open('overview', LSF, outage)).lines('Why jobs wait')) {
      assert.ok(points.at(-1)[0] < outage.to - 600);
    }
  });
}
