// The .deb, installed by dpkg beside a real Slurm, and the Compose file that comes in it.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { tempDir } from '../support/files.mjs';
import { testInstallation } from '../support/installed.mjs';
import { eventually, skipWithout } from '../support/lifetime.mjs';
import { built, root } from '../support/paths.mjs';
import { output, run } from '../support/processes.mjs';
import { scratchRoot } from '../support/scratch-root.mjs';
import { startSlurm } from '../support/slurm.mjs';

const compose = path.join(root, 'build/tools/kubernetes/bin/docker-compose');

/** Runs the Compose file's command for a service, with its mounts and Debian's build of the program. */
async function startService(system, name, { command, volumes }, port, curlFlags) {
  for (const { type, source, target } of volumes) {
    await system.shell(
      type === 'bind'
        ? `mkdir -p ${path.dirname(target)}; rm -rf ${target}; cp -r ${source} ${target}`
        : `install -d -o 65534 ${target}`,
    );
  }
  return system.start([`/opt/tools/bin/${name}`, ...command], { uid: 65534, url: `http://127.0.0.1:${port}/-/ready`, curlFlags });
}

async function testCompose(t, system, booted) {
  if (!fs.existsSync(compose))
    return skipWithout(t, 'docker-compose, which scripts/test --all installs with micromamba');
  await system.bind(path.join(root, 'build/tools'), '/opt/tools');
  const config = (variables) =>
    system.shell(`cd /opt/batchsight; ${variables} /opt/tools/kubernetes/bin/docker-compose config --format=json`);
  await system.shell('cp -r /usr/share/batchsight /opt/batchsight');
  await assert.rejects(config(''), /choose the password/);

  const scrapes = async (...curlFlags) => {
    const { services } = JSON.parse(await config('GRAFANA_PASSWORD=secret'));
    for (const { type, source } of services.grafana.volumes) if (type === 'bind') await system.shell(`find ${source} -type f | grep .`);
    const servers = [
      await startService(system, 'alertmanager', services.alertmanager, 9093, curlFlags),
      await startService(system, 'prometheus', services.prometheus, 9090, curlFlags),
    ];
    const api = async (request) =>
      JSON.parse(await system.get(`${services.grafana.environment.BATCHSIGHT_PROMETHEUS_URL}/api/v1/${request}`, ...curlFlags)).data;
    await eventually('a scrape', async () => {
      const { result } = await api(`query?query=${encodeURIComponent('sum(hpc_workload_cpus{user="alice"})')}`);
      assert.equal(result[0].value[1], '3');
    });
    assert.match(JSON.stringify(await api('rules')), /HpcSchedulerUnreachable/);
    return servers;
  };
  for (const server of await scrapes()) await server.stop();

  const [, steps] = /### Letting Prometheus in.*?```sh\n(.*?)```/s.exec(fs.readFileSync(path.join(root, 'docs/security.md'), 'utf8'));
  await booted(`${steps}
    cp /etc/default/batchsight /root/default
    echo 'ARGS=--poll.interval=2s --web.config.file=/etc/batchsight/web.yml --prometheus.login-file=/etc/batchsight/login' >>/etc/default/batchsight
    systemctl restart batchsight
    cp /root/default /etc/default/batchsight
    rm -rf /prometheus`);
  const login = ['--user', `prometheus:${await system.shell('cat /opt/batchsight/password')}`];
  await scrapes(...login);
  await eventually('the exporter to read Prometheus', async () =>
    assert.match(await system.get('http://127.0.0.1:10341/metrics', ...login), /^batchsight_source_up\{.*source="prometheus"\} 1$/m),
  );
  for (const route of ['10341/metrics', '9090/api/v1/targets', '9093/api/v2/alerts']) {
    await assert.rejects(system.get(`http://127.0.0.1:${route}`), /401/);
  }
  await booted('systemctl restart batchsight; rm /etc/batchsight/web.yml /etc/batchsight/login');
}

test('the .deb, live', async (t) => {
  const slurm = await startSlurm(t);
  if (!slurm) return;
  const dir = tempDir(t);
  await output('cpack', ['--config', built('CPackConfig.cmake'), '-B', dir]);
  const deb = path.join(
    dir,
    fs.readdirSync(dir).find((name) => name.endsWith('.deb')),
  );
  const system = await scratchRoot(t, slurm);
  await system.bind(deb, '/mnt/batchsight.deb');
  await system.shell('dpkg --install /mnt/batchsight.deb');

  await t.test('it depends on its libraries, and enables nothing', async () => {
    assert.match(await output('dpkg-deb', ['--field', deb, 'Depends']), /libsqlite3-0/);
    assert.equal(await system.shell("find /etc/systemd -name 'batchsight*'"), '');
  });
  const booted = await testInstallation(t, { system, slurm, prefix: '/usr' });
  await t.test("Compose's Prometheus scrapes it, also after the manual's steps for a password", (subtest) => testCompose(subtest, system, booted));

  await t.test("an upgrade keeps the administrator's settings, and restarts only the role that runs", async () => {
    const pids = async () =>
      (await booted('systemctl show --value -p MainPID batchsight batchsight-node')).split(/\s+/);
    const [before] = await pids();
    assert.match(await booted('dpkg --install /mnt/batchsight.deb; cat /etc/default/batchsight'), /^SLURM_CONF=/m);
    const [cluster, node] = await pids();
    assert.ok(![before, '0'].includes(cluster), cluster);
    assert.equal(node, '0');
  });
  await t.test('a purge stops it, and keeps only the ledger', async () => {
    await booted('dpkg --purge batchsight');
    await assert.rejects(system.get('http://127.0.0.1:10341/-/ready'), /connect/);
    const paths =
      '/usr/{bin,share}/batchsight /etc/{,default/,systemd/system/*.wants/}batchsight* /var/lib/batchsight/*.db';
    assert.equal(await booted(`ls -d ${paths} 2>/dev/null || true`), '/var/lib/batchsight/ledger.db');
  });
});

test("the checkout's Compose file mounts only what exists", async (t) => {
  if (!fs.existsSync(compose))
    return skipWithout(t, 'docker-compose, which scripts/test --all installs with micromamba');
  const { status, stdout, stderr } = await run(compose, ['--profile=slurmrestd', 'config', '--format=json'], {
    cwd: path.join(root, 'packaging/compose'),
    env: { GRAFANA_PASSWORD: 'secret', SLURM_TOKEN_DIR: tempDir(t) },
  });
  assert.equal(status, 0, stderr);
  const { services } = JSON.parse(stdout);
  const sources = Object.values(services).flatMap(({ volumes }) => volumes.filter(({ type }) => type === 'bind'));
  assert.deepEqual(
    sources.filter(({ source }) => !fs.existsSync(source)),
    [],
  );
  const help = await output(built('batchsight'), ['serve', '--help']);
  for (const flag of services.batchsight.command.slice(1)) assert.ok(help.includes(`  ${flag.split('=')[0]} `), flag);
});
