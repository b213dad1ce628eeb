// A real gmond and gmetric, beside a simulated scheduler.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { simulatedCluster, startBatchsight } from '../support/batchsight.mjs';
import { startLab } from '../support/lab.mjs';
import { eventually } from '../support/lifetime.mjs';
import { lintMetrics } from '../support/monitoring.mjs';
import { freeAddress, output } from '../support/processes.mjs';

test('the figures of a real gmond and a real gmetric value arrive on /metrics', async (t) => {
  const address = await freeAddress();
  const lab = await startLab(t, 'ganglia', [address.split(':')[1]]);
  if (!lab) return;
  const { env } = await simulatedCluster(t);
  const exporter = await startBatchsight(t, ['serve', `--ganglia.address=${address}`, '--poll.interval=2s'], { env });
  const gmetric = (...args) => output('gmetric', ['-c', path.join(lab.dir, 'gmond.conf'), ...args]);
  const near = (value, truth, margin) => assert.ok(Math.abs(value - truth) <= margin, `${value} is not ${truth}`);

  await eventually('the values', async () => {
    // Datagrams are lost until gmond listens.
    await gmetric('-n', 'inlet air/rack 1', '-v', '21.5', '-t', 'float', '-u', 'Celsius');
    const page = await exporter.scrape();
    assert.equal(page.value('hpc_host_ganglia_value', { metric: 'inlet air/rack 1', unit: 'Celsius' }), 21.5);
    assert.equal(page.value('hpc_host_ganglia_up'), 1);
    assert.equal(page.value('hpc_host_cpus'), os.cpus().length);
    assert.equal(page.value('hpc_host_info', { release: os.release() }), 1);
    // gmond sends memory as a 32-bit float.
    near(page.value('hpc_host_memory_bytes'), os.totalmem(), os.totalmem() * 1e-6);
    near(page.value('hpc_host_boot_timestamp_seconds'), Number(/^btime (\d+)/m.exec(fs.readFileSync('/proc/stat', 'utf8'))[1]), 2);
    assert.equal(await lintMetrics(page.text), '');
  });
});
