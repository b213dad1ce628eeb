// What must hold of batchsight however it was installed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { eventually } from './lifetime.mjs';
import { root } from './paths.mjs';

const settings = (text) =>
  Object.fromEntries([...text.matchAll(/^(\w+)="?(.*?)"?$/gm)].map(([, name, value]) => [name, value]));

/** Starts an installed unit's command, with its user, environment and state directory. */
export async function startUnit(system, file, port) {
  const unit = settings(await system.shell(`cat ${file}`));
  const env = settings(await system.shell(`cat ${unit.EnvironmentFile.replace(/^-/, '')}`));
  if (unit.StateDirectory) await system.shell(`install -d -o ${unit.User} /var/lib/${unit.StateDirectory}`);
  const command = unit.ExecStart.replace('$ARGS', env.ARGS).trim().split(/ +/);
  return system.start(command, { uid: unit.User, env, url: `http://127.0.0.1:${port}/-/ready` });
}

/** Subtests of an installation under `prefix`. Resolves to the cluster role, which keeps running. */
export async function testInstallation(t, { system, slurm, prefix }) {
  const units = `${prefix}/lib/systemd/system`;
  await system.shell(`echo SLURM_CONF=${slurm.dir}/etc/slurm.conf >>/etc/default/batchsight`);
  const job = await slurm.submit('alice', "--cpus-per-task=3 --wrap 'sleep 600'");
  await slurm.waitForState(job, 'RUNNING');
  const exporter = await startUnit(system, `${units}/batchsight.service`, 10341);

  await t.test("the cluster role's unit serves the real Slurm", () =>
    eventually('the job', async () => {
      const page = await exporter.scrape();
      assert.equal(page.sum('hpc_workload_cpus', { cluster: 'lab', user: 'alice', state: 'running' }), 3);
      assert.equal(page.value('batchsight_source_up', { source: 'accounting' }), 1, exporter.log());
      assert.notEqual(await system.shell('ls /var/lib/batchsight'), '');
    }),
  );
  await t.test("the node role's unit serves this host", async () => {
    const node = await startUnit(system, `${units}/batchsight-node.service`, 10342);
    const kibibytes = /MemTotal: +(\d+)/.exec(fs.readFileSync('/proc/meminfo', 'utf8'))[1];
    assert.equal((await node.scrape()).value('hpc_host_memory_bytes'), kibibytes * 1024);
    await node.stop();
  });
  await t.test('systemd accepts the units, with the drop-in too', async () => {
    const verify = 'systemd-analyze verify --recursive-errors=no batchsight.service batchsight-node.service 2>&1';
    assert.equal(await system.shell(verify), '');
    await system.shell(
      `install -Dm644 -t /etc/systemd/system/batchsight.service.d ${prefix}/share/batchsight/helpers.conf`,
    );
    assert.equal(await system.shell(verify), '');
  });
  await t.test('every rule and dashboard is there, for any user to read', async () => {
    for (const source of ['alerts/rules', 'grafana/dashboards']) {
      const listed = await system.shell(
        `find ${prefix}/share/batchsight/${path.basename(source)} -type f -perm -o=r -printf '%f\\n'`,
      );
      assert.deepEqual(listed.split('\n').sort(), fs.readdirSync(path.join(root, source)).sort());
    }
  });
  await t.test('the completion reads this build', async () => {
    const complete =
      'COMP_WORDS=(batchsight serve --scheduler sl) COMP_CWORD=3; _batchsight batchsight sl; echo "${COMPREPLY[@]}"';
    assert.equal(
      await system.shell(`set +eo pipefail; . ${prefix}/share/bash-completion/completions/batchsight; ${complete}`),
      'slurm',
    );
  });
  return exporter;
}
