// The cluster role's `ganglia` source, on a capture from gmond 3.7.2 and on made-up replies.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { runBatchsight, simulatedCluster, startBatchsight } from './support/batchsight.mjs';
import { defer, waitFor } from './support/lifetime.mjs';
import { parseMetrics } from './support/metrics.mjs';
import { root } from './support/paths.mjs';
import { freeAddress } from './support/processes.mjs';

const capture = fs.readFileSync(path.join(root, 'tests/fixtures/ganglia-3.7.2/gmond.xml'));
const metric = (name, value, rest = '') => `<METRIC NAME="${name}" VAL="${value}" TYPE="float" ${rest}/>`;
const host = (name, metrics, age = 1) => `<HOST NAME="${name}" TN="${age}" TMAX="20">${metrics}</HOST>`;
const cluster = (name, hosts) => `<CLUSTER NAME="${name}">${hosts}</CLUSTER>`;
const reply = (body) => Buffer.from(`<?xml version="1.0" encoding="ISO-8859-1"?><GANGLIA_XML>${body}</GANGLIA_XML>`, 'latin1');

/** Sends `bytes` to each caller, or without them keeps it waiting. */
async function fakeGmond(t, bytes) {
  const sockets = [];
  const server = net.createServer((socket) => {
    sockets.push(socket.on('error', () => {}));
    if (bytes !== undefined) socket.end(bytes);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  defer(t, () => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { flag: `--ganglia.address=127.0.0.1:${server.address().port}`, sockets };
}

test('ganglia', async (t) => {
  const { env } = await simulatedCluster(t);
  const run = async (...flags) => {
    const result = await runBatchsight(['once', '--no-collector.jobs', ...flags], { env });
    return { ...result, page: parseMetrics(result.stdout) };
  };
  const read = async (bytes, ...flags) => run((await fakeGmond(t, bytes)).flag, ...flags);
  const labelsOf = (page, name, label) => page.select(name).map(({ labels }) => labels[label]).sort();

  await t.test('a capture gives base units, and nothing of what has expired', async () => {
    const { page } = await read(capture);
    const expected = {
      cpus: 2, cpu_hertz: 2596e6, load1: 11.05, load5: 4.97, load15: 2.4, processes: 539, processes_running: 27,
      memory_bytes: 24681188 * 1024, memory_free_bytes: 21314352 * 1024, memory_cached_bytes: 1491216 * 1024,
      memory_buffers_bytes: 41388 * 1024, memory_shared_bytes: undefined, swap_bytes: 0,
      boot_timestamp_seconds: 1798217796, filesystem_bytes: 270.553e9, network_sent_bytes_per_second: 0,
    };
    for (const [name, value] of Object.entries(expected)) assert.equal(page.value(`hpc_host_${name}`), value, name);
    assert.equal(page.value('hpc_host_cpu_ratio', { node: 'head', mode: 'user' }), 0.785);
    assert.equal(page.value('hpc_host_ganglia_up', { node: 'node1' }), 0);
    assert.equal(page.value('hpc_host_ganglia_value', { metric: 'gpu0_temp', unit: 'Celsius' }), 61.5);
    assert.deepEqual(labelsOf(page, 'hpc_host_ganglia_value', 'metric'),
      ['cpu_aidle', 'gpu0_temp', 'jobs_done', 'jobs_running', 'queue all.q/slots']);
  });

  await t.test('hosts take the names of the nodes, unless that is ambiguous', async () => {
    const { page: plain } = await run();
    assert.deepEqual(plain.select('batchsight_source_up', { source: 'ganglia' }), []);
    const [a, b] = labelsOf(plain, 'hpc_node_state', 'node');
    const hosts = host(`${a.toUpperCase()}.example.org`, metric('load_one', 3)) + host(`${a}.old`, metric('load_one', 9), 81) +
      host(`${b}.east`, '') + host(`${b}.west`, '') + host('10.0.0.1', '');
    const { page } = await read(reply(cluster('c', hosts)));
    assert.equal(page.value('hpc_host_load1', { node: a }), 3);
    assert.deepEqual(labelsOf(page, 'hpc_host_info', 'node'), ['10.0.0.1', a, `${b}.east`, `${b}.west`].sort());
  });

  await t.test('custom values expire, are Latin-1 and are bounded', async () => {
    const many = Array.from({ length: 205 }, (_, i) => metric(`m${i}`, i)).join('');
    const few = metric('late', 1, 'TN="240" TMAX="60" UNITS="°C"') + metric('gone', 1, 'TN="241" TMAX="60"') + metric('nan', 'nan');
    const { page } = await read(reply(cluster('c', host('few', few) + host('many', many))));
    assert.deepEqual(page.select('hpc_host_ganglia_value', { node: 'few' }).map(({ labels }) => labels.unit), ['°C']);
    assert.equal(page.select('hpc_host_ganglia_value', { node: 'many' }).length, 200);
    assert.equal(page.value('batchsight_records_skipped_total', { source: 'ganglia' }), 5);
  });

  await t.test('one cluster of a grid must be chosen', async () => {
    const grid = reply(`<GRID>${cluster('east', host('e', ''))}<GRID>${cluster('west', host('w', ''))}</GRID></GRID>`);
    assert.match((await read(grid)).stderr, /set --ganglia.cluster to one of: east, west/);
    assert.deepEqual(labelsOf((await read(grid, '--ganglia.cluster=west')).page, 'hpc_host_info', 'node'), ['w']);
  });

  await t.test('a bad reply fails that source alone, and names the cause', async () => {
    const cases = [
      [/cut short/, () => read(capture.subarray(0, -20))],
      [/trusted_hosts/, () => read('')],
      [/gzip_output/, () => read(gzipSync(capture))],
      [/more than the limit/, () => read(Buffer.alloc(9 << 20), '--poll.max-reply-size=8MiB')],
      [/Connection refused/, async () => run(`--ganglia.address=${await freeAddress()}`)],
    ];
    for (const [message, attempt] of cases) {
      const { status, stderr, page } = await attempt();
      assert.equal(status, 1);
      assert.match(stderr, message);
      assert.deepEqual(page.select('hpc_host_info'), []);
      assert.equal(page.value('batchsight_source_up', { source: 'nodes' }), 1);
    }
    assert.match((await read(undefined, '--poll.timeout=1s')).stderr, /no whole answer within 1 s/);
    assert.equal((await run('--ganglia.address=127.0.0.1')).status, 2);
  });

  await t.test('a silent gmond does not hold up shutdown', { timeout: 120_000 }, async (t) => {
    const { flag, sockets } = await fakeGmond(t);
    const exporter = await startBatchsight(t, ['serve', flag, '--poll.timeout=1h'], { env });
    await waitFor('the connection', () => sockets.length > 0);
    assert.equal((await exporter.stop()).status, 0);
  });
});
