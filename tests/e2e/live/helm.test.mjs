// The chart on a real kube-apiserver, and the pods that it describes on a real Slurm.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import YAML from 'yaml';
import { tempDir, tempFile } from '../support/files.mjs';
import { chart, startKubernetes, startPod } from '../support/kubernetes.mjs';
import { eventually } from '../support/lifetime.mjs';
import { built, root, tool } from '../support/paths.mjs';
import { output } from '../support/processes.mjs';
import { startSlurm } from '../support/slurm.mjs';
import { webFiles } from '../support/web.mjs';

const example = (mode) => fs.readFileSync(path.join(chart, 'ci', `${mode}-values.yaml`), 'utf8');
const NO_PROMETHEUS = 'http://127.0.0.1:1';
const ofKind = (objects, kind) => objects.filter((each) => each.kind === kind);
const kindsOf = (objects) => [...new Set(objects.map(({ kind }) => kind))].sort();
const sourceFiles = (dir) =>
  fs.readdirSync(path.join(root, dir)).map((name) => [name, fs.readFileSync(path.join(root, dir, name), 'utf8')]);
const byName = (groups) => Object.fromEntries(groups.map((group) => [group.name, group]));

/** Installs a mode's example in a namespace of its name, and runs `check` on it. Then upgrades and uninstalls it. */
async function lifeCycle(kube, mode, { level = 'restricted', values = {}, given = [], left = [] }, check) {
  const labels = { 'pod-security.kubernetes.io/enforce': level };
  await kube.create(
    [{ kind: 'Namespace', metadata: { name: mode, labels } }, ...given].map((each) => ({ apiVersion: 'v1', ...each })),
    `--namespace=${mode}`,
  );
  const release = (verb, ...more) =>
    kube.helm([verb, 'hpc', chart, `--namespace=${mode}`], example(mode), values, ...more);
  const own = (objects) => objects.filter(({ metadata }) => metadata.labels?.['app.kubernetes.io/instance'] === 'hpc');
  await release('install');
  const installed = await kube.objects(mode);
  await check(installed, own(installed));

  await release('upgrade', { commonLabels: { team: 'hpc' }, image: { tag: 'next' } });
  const upgraded = own(await kube.objects(mode));
  assert.deepEqual(
    upgraded.map(({ metadata }) => [metadata.uid, metadata.labels.team]),
    own(installed).map(({ metadata }) => [metadata.uid, 'hpc']),
  );
  await kube.helm(['uninstall', 'hpc', `--namespace=${mode}`]);
  assert.deepEqual(kindsOf(own(await kube.objects(mode))), left);
}

/** Asks the API server whether it would admit the workload's pod. */
const admit = (kube, { metadata, spec }, namespace = metadata.namespace) =>
  kube.create(
    [{ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'trial', namespace }, spec: spec.template.spec }],
    '--dry-run=server',
  );

function assertSelects(selector, { metadata }) {
  assert.notDeepEqual(selector, {});
  assert.deepEqual({ ...metadata.labels, ...selector }, metadata.labels);
}

async function testOutside(t, kube) {
  await lifeCycle(kube, 'outside', {}, async (objects, own) => {
    assert.deepEqual(kindsOf(own), ['ConfigMap', 'PrometheusRule', 'ScrapeConfig']);
    const groups = ofKind(own, 'PrometheusRule').flatMap(({ spec }) => spec.groups);
    assert.deepEqual(
      byName(groups),
      byName(sourceFiles('alerts/rules').flatMap(([, text]) => YAML.parse(text, { merge: true }).groups)),
    );
    await output(tool('promtool'), [
      'check',
      'rules',
      '--lint-fatal',
      tempFile(t, 'rules.json', JSON.stringify({ groups })),
    ]);

    const maps = ofKind(own, 'ConfigMap');
    const parsed = (files) => Object.fromEntries(files.map(([name, text]) => [name, JSON.parse(text)]));
    assert.deepEqual(
      parsed(maps.flatMap(({ data }) => Object.entries(data))),
      parsed(sourceFiles('grafana/dashboards')),
    );
    for (const { metadata, data } of maps) {
      assert.equal(metadata.labels.grafana_dashboard, '1');
      assert.ok(Buffer.byteLength(JSON.stringify(data)) < 250 * 1024, `kubectl apply would refuse ${metadata.name}`);
    }
    const bytes = Buffer.from(ofKind(objects, 'Secret')[0].data.release, 'base64').length;
    t.diagnostic(`Helm's record of the release: ${bytes} bytes`);
    assert.ok(bytes < 0.8 * 2 ** 20, "the release is close to a Secret's limit of 1 MiB");

    const [cluster, nodes] = ofKind(own, 'ScrapeConfig').map(({ spec }) => spec);
    assert.deepEqual(cluster.staticConfigs, [{ targets: ['head.example.org:10341'] }]);
    assert.equal(cluster.honorLabels, true);
    assert.deepEqual(nodes.httpSDConfigs, [{ url: 'http://head.example.org:10341/sd' }]);
  });
}

async function testSlurmrestd(t, kube, slurm) {
  const web = webFiles(t);
  const secret = (name, stringData) => ({ kind: 'Secret', metadata: { name }, stringData });
  await output(built('batchsight'), ['password', web.dir]);
  const given = [
    secret('slurm-token', { token: await slurm.shell('scontrol token') }),
    secret('batchsight-web', {
      'web.yml': `${web.read('web.yml')}tls_server_config: {cert_file: tls.crt, key_file: tls.key}`,
      username: 'prometheus',
      password: web.read('password'),
      login: web.read('login'),
      'tls.crt': web.read('server.crt'),
      'tls.key': web.read('server.key'),
    }),
  ];
  const cluster = {
    slurmrestd: { url: 'http://127.0.0.1:6820', user: 'root' },
    prometheus: { url: NO_PROMETHEUS, loginSecret: { name: 'batchsight-web' } },
    webConfig: { tls: true },
    config: { host_groups: { first: 'node\\d' } },
  };
  await lifeCycle(
    kube,
    'slurmrestd',
    { values: { cluster }, given, left: ['PersistentVolumeClaim'] },
    async (objects) => {
      const [deployment, service, monitor, policy] = ['Deployment', 'Service', 'ServiceMonitor', 'NetworkPolicy'].map(
        (kind) => ofKind(objects, kind)[0],
      );
      await admit(kube, deployment);
      assertSelects(service.spec.selector, deployment.spec.template);
      assertSelects(policy.spec.podSelector.matchLabels, deployment.spec.template);
      assertSelects(monitor.spec.selector.matchLabels, service);
      assert.equal(monitor.spec.endpoints[0].scheme, 'https');

      const valueOf = ({ name, key }) => given.find(({ metadata }) => metadata.name === name).stringData[key];
      const { username, password } = monitor.spec.endpoints[0].basicAuth;
      const login = `${valueOf(username)}:${valueOf(password)}`;
      const pod = await startPod(t, slurm, deployment, objects, ['--cacert', web.file('ca.crt'), '--user', login]);
      await eventually('the job', async () => {
        const page = await pod.scrape();
        assert.equal(page.sum('hpc_workload_cpus', { cluster: 'lab', user: 'alice', state: 'running' }), 3, pod.log());
        assert.equal(page.value('batchsight_source_up', { source: 'prometheus' }), 0);
        assert.match(page.text, /^hpc_.*(?=.*node="node1").*="first"/m);
      });
      await pod.stop();
    },
  );
}

async function testClients(t, kube, slurm) {
  const given = [
    {
      kind: 'ConfigMap',
      metadata: { name: 'slurm-conf' },
      data: { 'slurm.conf': slurm.read('etc/slurm.conf'), 'cgroup.conf': '' },
    },
  ];
  const values = { clusterName: 'a: "b" $1', cluster: { persistence: { keep: false }, prometheus: { url: '' } } };
  await lifeCycle(kube, 'clients', { values, given }, async (objects) => {
    const [deployment] = ofKind(objects, 'Deployment');
    await admit(kube, deployment);
    const pod = await startPod(t, slurm, deployment, objects);
    assert.equal(
      (await pod.scrape()).sum('hpc_workload_cpus', { cluster: values.clusterName, user: 'alice', state: 'running' }),
      3,
      pod.log(),
    );
    await pod.stop();
  });
}

async function testNode(t, kube, slurm) {
  await lifeCycle(kube, 'node', { level: 'privileged' }, async (objects, own) => {
    assert.deepEqual(kindsOf(own), ['DaemonSet', 'PodMonitor', 'ServiceAccount']);
    const [daemonSet] = ofKind(own, 'DaemonSet');
    const { runtimeClassName, containers } = daemonSet.spec.template.spec;
    assert.equal(runtimeClassName, 'nvidia');
    assert.deepEqual(containers[0].env, [
      { name: 'NVIDIA_VISIBLE_DEVICES', value: 'all' },
      { name: 'NVIDIA_DRIVER_CAPABILITIES', value: 'utility' },
    ]);
    await kube.create([{ apiVersion: 'node.k8s.io/v1', kind: 'RuntimeClass', metadata: { name: 'nvidia' }, handler: 'nvidia' }]);
    await eventually('admission', () => admit(kube, daemonSet));
    assertSelects(ofKind(own, 'PodMonitor')[0].spec.selector.matchLabels, daemonSet.spec.template);
    const pod = await startPod(t, slurm, daemonSet, objects);
    const kibibytes = /MemTotal: +(\d+)/.exec(fs.readFileSync('/proc/meminfo', 'utf8'))[1];
    assert.equal((await pod.scrape()).value('hpc_host_memory_bytes'), kibibytes * 1024);
    await pod.stop();

    // This shows that the other modes' namespaces do enforce their level.
    await kube.kubectl(['label', '--overwrite', 'namespace', 'node', 'pod-security.kubernetes.io/enforce=restricted']);
    await eventually('a refusal', () => assert.rejects(admit(kube, daemonSet), /violates PodSecurity/));
  });
}

async function testValues(t, kube) {
  const dir = tempDir(t);
  await kube.helm(['package', chart, `--destination=${dir}`]);
  const render = (...values) => kube.helm(['template', 'hpc', path.join(dir, fs.readdirSync(dir)[0])], ...values);

  const [, version] = /project\(batchsight VERSION (\S+)/.exec(
    fs.readFileSync(path.join(root, 'CMakeLists.txt'), 'utf8'),
  );
  const checksum = async (...values) => /checksum\/config: .*/.exec(await render(example('clients'), ...values))[0];
  assert.ok((await render(example('clients'))).includes(`image: "registry.example.org/batchsight-slurm:${version}"`));
  assert.ok((await render(example('clients'))).includes('--prometheus.url=http://prometheus-operated:9090'));
  assert.notEqual(await checksum(), await checksum({ cluster: { config: { labels: { drop: ['name'] } } } }));

  const prometheusRule = { disabledAlerts: ['BatchsightDown'], alertLabels: { team: 'hpc' } };
  const rendered = YAML.parseAllDocuments(
    await render(example('outside'), { prometheusRule, dashboards: { enabled: false } }),
  );
  const rules = ofKind(
    rendered.map((each) => each.toJS()),
    'PrometheusRule',
  )
    .flatMap(({ spec }) => spec.groups)
    .flatMap((group) => group.rules);
  const alerts = rules.filter(({ alert }) => alert);
  assert.ok(
    alerts.length > 1 &&
      alerts.every(({ alert, labels }) => alert !== 'BatchsightDown' && labels.team === 'hpc' && labels.severity),
  );
  assert.ok(rules.every(({ record, labels }) => !record || !labels?.team));

  for (const [values, message] of [
    [[{}], /Set cluster\.slurmrestd\.url/],
    [[{ cluster: { scheduler: 'slurm' } }], /Set image\.repository/],
    [[example('clients'), { cluster: { replicas: 2 } }], /replicas/],
    [[example('clients'), { cluster: { scheduler: 'sge' } }], /gridengine/],
    [[example('node'), { clusterName: '' }], /podMonitor needs clusterName/],
    [[example('outside'), { scrapeConfig: { targets: ['http://head:10341/metrics'] } }], /targets/],
    [[example('outside'), { prometheusRule: { disabledAlerts: ['HpcTypo'] } }], /there is no alert HpcTypo/],
  ]) {
    await assert.rejects(render(...values), message);
  }
}

test('the Helm chart, live', async (t) => {
  const kube = await startKubernetes(t);
  if (!kube) return;
  await t.test('only rules, dashboards and outside targets', (subtest) => testOutside(subtest, kube));
  await t.test('the packaged chart takes values, and names mistakes in them', (subtest) => testValues(subtest, kube));

  const slurm = await startSlurm(t);
  if (!slurm) return;
  await slurm.waitForState(await slurm.submit('alice', "--cpus-per-task=3 --wrap 'sleep 600'"), 'RUNNING');
  await t.test('the cluster role on slurmrestd, with TLS', (subtest) => testSlurmrestd(subtest, kube, slurm));
  await t.test("the cluster role on the site's commands", (subtest) => testClients(subtest, kube, slurm));
  await t.test('the node role', (subtest) => testNode(subtest, kube, slurm));
});
