// What must hold of batchsight however it was installed.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { eventually } from './lifetime.mjs';
import { parseMetrics } from './metrics.mjs';
import { root } from './paths.mjs';
import { bootSystemd } from './systemd.mjs';

async function testUnits(t, { system, slurm, prefix, booted }) {
  const scrape = async (port) => parseMetrics(await system.get(`http://127.0.0.1:${port}/metrics`));
  const journal = () => booted('journalctl --no-pager --lines=20');
  const dropIns = '/etc/systemd/system/batchsight.service.d';
  // The lab is in /tmp, which the unit hides.
  await booted(`echo SLURM_CONF=${slurm.dir}/etc/slurm.conf >>/etc/default/batchsight
    mkdir ${dropIns}
    printf '[Service]\\nBindReadOnlyPaths=${slurm.dir}\\n' >${dropIns}/lab.conf
    systemctl daemon-reload`);
  const servesTheJob = () =>
    eventually('the job', async () => {
      const page = await scrape(10341).catch(async () => assert.fail(await journal()));
      assert.equal(page.sum('hpc_workload_cpus', { cluster: 'lab', user: 'alice', state: 'running' }), 3);
      // The unit names a Prometheus on this host, which has not been started.
      const failing = page.select('batchsight_source_up').filter(({ value }) => value === 0);
      assert.deepEqual(failing.map(({ labels }) => labels.source), ['prometheus'], await journal());
      assert.equal(page.value('batchsight_source_up', { source: 'accounting' }), 1);
    });

  await t.test("check-service sees what the service's hardening lets it see", async () => {
    const check = (unit = '') => booted(`${prefix}/share/batchsight/check-service ${unit} 2>&1 && echo status 0 || echo "status $?"`);
    await booted(`cp /etc/default/batchsight /root/before; echo PROMETHEUS= >>/etc/default/batchsight`);
    assert.match(await check(), /\bjobs\b.*status 0$/s);
    assert.match(await check('batchsight-node'), /\bcgroup\b.*status [01]$/s);
    // The service's user could run these commands, but the service cannot see them.
    await booted(`printf '[Service]\\nEnvironment=PATH=/home/bin\\nProtectHome=yes\\n' >${dropIns}/hidden.conf
      mkdir -p /home/bin; ln -s /usr/bin/s{queue,control,info,acct,acctmgr} /home/bin; systemctl daemon-reload`);
    assert.match(await check(), /status [1-9]$/);
    await booted(`rm ${dropIns}/hidden.conf; cp /root/before /etc/default/batchsight; systemctl daemon-reload`);
    assert.equal(await booted("find /run/systemd/system /run -maxdepth 1 -name 'batchsight-check*'"), '');
  });
  await t.test('the quota tools may call quotactl', async () => {
    const allowed = await booted('systemctl show --value -p SystemCallFilter -p PrivateDevices batchsight');
    assert.match(allowed, /\bquotactl\b/);
    assert.match(allowed, /^no$/m);
  });
  await t.test("the cluster role's unit serves the real Slurm, from its sandbox", async () => {
    await booted('systemctl enable --now batchsight');
    await servesTheJob();
    assert.equal(await booted('stat -c %U /var/lib/batchsight/ledger.db'), 'batchsight');
    const status = await booted('cat /proc/$(systemctl show --value -p MainPID batchsight)/status');
    assert.match(status, /^CapBnd:\s+0+$.*^NoNewPrivs:\s+1$.*^Seccomp:\s+2$/ms);
  });
  await t.test('a reload reads the configuration file', async () => {
    await booted(`echo 'host_groups: {first: node1}' >>/etc/batchsight/batchsight.yml; systemctl reload batchsight`);
    await eventually('the host group', async () => assert.match((await scrape(10341)).text, /="first"/));
  });
  await t.test("the node role's unit serves this host", async () => {
    await booted('systemctl enable --now batchsight-node');
    const kibibytes = /MemTotal: +(\d+)/.exec(fs.readFileSync('/proc/meminfo', 'utf8'))[1];
    await eventually('its memory', async () =>
      assert.equal((await scrape(10342)).value('hpc_host_memory_bytes'), kibibytes * 1024),
    );
    assert.equal(
      await booted('systemctl stop batchsight-node; systemctl show -p Result batchsight-node'),
      'Result=success',
    );
  });
  await t.test('the digest has a timer, which is off, and a service that asks for its configuration', async () => {
    assert.equal(await booted('systemd-analyze verify --recursive-errors=no batchsight-digest.timer batchsight-digest.service 2>&1'), '');
    assert.equal(await booted('systemctl show --value -p UnitFileState batchsight-digest.timer'), 'disabled');
    await booted('systemctl start batchsight-digest.service || true');
    await eventually('its end', async () => assert.equal(await booted('systemctl show --value -p ExecMainStatus batchsight-digest.service'), '2'));
    await booted('systemctl reset-failed batchsight-digest.service');
  });
  await t.test('a setuid helper works only with the drop-in, and systemd accepts every line', async () => {
    await booted(`install -m 4755 /usr/bin/id /usr/local/bin/helper
      printf '[Service]\\nExecStartPre=sh -c "helper -un >/var/lib/batchsight/who"\\n' >${dropIns}/helper.conf`);
    const helperRunsAs = () =>
      booted(`systemd-analyze verify --recursive-errors=no batchsight.service batchsight-node.service 2>&1
        systemctl daemon-reload; systemctl restart batchsight; cat /var/lib/batchsight/who`);
    assert.equal(await helperRunsAs(), 'batchsight');
    await booted(`cp ${prefix}/share/batchsight/helpers.conf ${dropIns}`);
    assert.equal(await helperRunsAs(), 'root');
    await servesTheJob();
  });
}

/**
 * Subtests of an installation under `prefix`. The cluster role keeps running, and the result runs a
 * command line under its systemd.
 */
export async function testInstallation(t, { system, slurm, prefix }) {
  await slurm.waitForState(await slurm.submit('alice', "--cpus-per-task=3 --wrap 'sleep 600'"), 'RUNNING');
  const booted = await bootSystemd(t, slurm, system);
  await testUnits(t, { system, slurm, prefix, booted });
  await t.test('every rule and dashboard is there, for any user to read', async () => {
    for (const source of ['alerts/rules', 'grafana/dashboards']) {
      const listed = await system.shell(
        `find ${prefix}/share/batchsight/${path.basename(source)} -type f -perm -o=r -printf '%f\\n'`,
      );
      assert.deepEqual(listed.split('\n').sort(), fs.readdirSync(path.join(root, source)).sort());
    }
  });
  await t.test('the manual page is there', async () => {
    assert.match(await system.shell(`cat ${prefix}/share/man/man1/batchsight.1`), /^\.TH BATCHSIGHT 1/);
  });
  await t.test('the completion reads this build', async () => {
    const complete =
      'COMP_WORDS=(batchsight serve --scheduler sl) COMP_CWORD=3; _batchsight batchsight sl; echo "${COMPREPLY[@]}"';
    assert.equal(
      await system.shell(`set +eo pipefail; . ${prefix}/share/bash-completion/completions/batchsight; ${complete}`),
      'slurm',
    );
  });
  return booted;
}
