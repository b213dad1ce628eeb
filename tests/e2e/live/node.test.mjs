// The node role on a real Slurm's cgroups, found by a real Prometheus through /sd.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { startBatchsight } from '../support/batchsight.mjs';
import { eventually, skipWithout, waitFor } from '../support/lifetime.mjs';
import { lintMetrics, nodeDiscovery, startPrometheus } from '../support/monitoring.mjs';
import { startSlurm } from '../support/slurm.mjs';

const MIB = 2 ** 20;
const CPU_SECONDS = 4;
const PRIVATE_MIB = 200;
const SHARED_MIB = 60;

// The shared memory is an unlinked file, which goes when the job does.
const KNOWN_LOAD = `#!/usr/bin/perl
open(my $shared, '+>', "/dev/shm/batchsight-test-$$") or die;
unlink("/dev/shm/batchsight-test-$$");
syswrite($shared, 'x' x 1024) for 1 .. ${SHARED_MIB * 1024};
vec($private, ${PRIVATE_MIB * MIB} - 1, 8) = 1;
1 while (times)[0] + (times)[1] < ${CPU_SECONDS};
open(my $done, '>', 'burnt');
sleep 600;
`;
const GREEDY = `#!/bin/sh
perl -e 'vec($all, 400 * 2**20, 8) = 1'
exec sleep 600
`;

function assertWithinATenth(t, what, actual, expected) {
  t.diagnostic(`${what}: ${actual} for ${expected}`);
  assert.ok(Math.abs(actual - expected) <= expected / 10, `${what} is ${actual}, not ${expected}`);
}

test('the node role on a real Slurm', async (t) => {
  const slurm = await startSlurm(t);
  if (!slurm) return;
  if (!fs.existsSync(path.join(slurm.dir, 'cgroups'))) return skipWithout(t, 'cgroup v1');

  const sysfs = `/proc/${slurm.read('pid').split(' ')[0]}/root/sys`;
  const node = await startBatchsight(t, ['node', `--path.sysfs=${sysfs}`, '--poll.interval=500ms']);
  const exporter = await slurm.serve(t, ['--poll.interval=1s', `--sd.node-port=${node.address.split(':')[1]}`]);
  const prometheus = await startPrometheus(t, { targets: [exporter], scrapeConfigs: [nodeDiscovery(exporter)] });

  const home = (name) => path.join(slurm.dir, 'home', name);
  fs.writeFileSync(home('known'), KNOWN_LOAD);
  fs.writeFileSync(home('greedy'), GREEDY);
  const known = await slurm.submit('alice', '--mem=512M known');
  const greedy = await slurm.submit('carol', '--mem=50M greedy');
  const array = await slurm.submit('bob', "-a 7-8 --wrap 'sleep 600'");
  const ofJob = (metric, id) => prometheus.value(`${metric}{cluster="lab", node="node1", job_id="${id}"}`);

  await t.test('Prometheus finds the one node that is powered on', () =>
    eventually('the target', async () => {
      assert.deepEqual(await prometheus.sumBy('node', 'up{job="batchsight-node", cluster="lab"}'), { node1: 1 });
    }),
  );

  await t.test('a known CPU time and memory are reported within 10%', async (step) => {
    await waitFor('the job to burn its time', () => fs.existsSync(home('burnt')));
    const burntAt = Date.now() / 1000;
    const readAt = 'batchsight_source_last_success_timestamp_seconds{source="cgroup"}';
    await waitFor('a later reading', async () => (await prometheus.value(readAt)) > burntAt + 2);
    assertWithinATenth(step, 'CPU seconds', await ofJob('hpc_job_node_cpu_used_seconds_total', known), CPU_SECONDS);
    const mib = async (metric) => (await ofJob(`hpc_job_node_memory_${metric}_bytes`, known)) / MIB;
    assertWithinATenth(step, 'used MiB', await mib('used'), PRIVATE_MIB + SHARED_MIB);
    assertWithinATenth(step, 'shared MiB', await mib('shared'), SHARED_MIB);
    assert.equal(await mib('limit'), 512);
    assert.equal(await lintMetrics((await node.scrape()).text), '');
  });

  await t.test('a process killed for memory is counted for its job alone', () =>
    eventually('the kill', async () => {
      assert.equal(await ofJob('hpc_job_node_oom_kills_total', greedy), 1);
      assert.equal(await ofJob('hpc_job_node_oom_kills_total', known), 0);
    }),
  );

  await t.test('array tasks join to hpc_job_info', () =>
    eventually('the join', async () => {
      const joined = '(hpc:job_node_memory_used_bytes > bool 0) * on (cluster, job_id) hpc_job_info{user="bob"}';
      assert.deepEqual(await prometheus.sumBy('job_id', joined), { [`${array}_7`]: 1, [`${array}_8`]: 1 });
    }),
  );

  await t.test('a cloud node appears as it boots, and the parts of a heterogeneous job join', async () => {
    const het = await slurm.submit('carol', "-J het -n 1 --wrap 'srun sleep 600 : sleep 600' : -n 1 -p cloud -w cloud1");
    await eventually('both parts', async () => {
      assert.equal(await prometheus.value('up{node="cloud1"}'), 1);
      const joined = '(hpc:job_node_processes{node="node1"} > bool 0) and on (cluster, job_id) hpc_job_het_info';
      assert.deepEqual(await prometheus.sumBy('job_id', joined), { [het]: 1, [Number(het) + 1]: 1 });
    });
  });

  await t.test('a job that ends leaves the page, and no poll fails', async () => {
    await slurm.shell(`scancel ${known}`);
    await eventually('the job to go', async () => {
      const page = await node.scrape();
      assert.deepEqual(page.select('hpc_job_node_processes', { job_id: known }), []);
      assert.equal(page.value('batchsight_source_failures_total', { source: 'cgroup' }), 0);
    });
  });
});
