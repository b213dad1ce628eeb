// The API server of tests/labs/kube-lab, and as much of a kubelet as starts one container.
import fs from 'node:fs';
import path from 'node:path';
import { tempDir, tempFile } from './files.mjs';
import { startLab } from './lab.mjs';
import { built, root } from './paths.mjs';
import { output } from './processes.mjs';
import { scratchRoot } from './scratch-root.mjs';

export const chart = path.join(root, 'helm/batchsight');

// The Prometheus Operator's kinds. The schemas are not its own: they accept any spec.
const OPERATOR_KINDS = { ServiceMonitor: 'v1', PodMonitor: 'v1', PrometheusRule: 'v1', ScrapeConfig: 'v1alpha1' };
const definition = ([kind, version]) => {
  const plural = `${kind.toLowerCase()}s`;
  const schema = {
    type: 'object',
    properties: { spec: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
  };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.monitoring.coreos.com` },
    spec: {
      group: 'monitoring.coreos.com',
      names: { kind, plural },
      scope: 'Namespaced',
      versions: [{ name: version, served: true, storage: true, schema: { openAPIV3Schema: schema } }],
    },
  };
};
const KINDS = [
  'ConfigMap',
  'DaemonSet',
  'Deployment',
  'NetworkPolicy',
  'PersistentVolumeClaim',
  'Secret',
  'Service',
  'ServiceAccount',
];

/** Undefined, with `t` skipped, where it cannot run. */
export async function startKubernetes(t) {
  const lab = await startLab(t, 'kube');
  if (!lab) return undefined;
  const kubectl = (args, input) => output(path.join(lab.bin, 'kubectl'), args, { input });
  const create = (items, ...flags) =>
    kubectl(['create', '--filename=-', ...flags], JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  await create(Object.entries(OPERATOR_KINDS).map(definition));
  await kubectl(['wait', '--for=condition=Established', '--timeout=120s', '--all', 'crd']);

  /** Runs helm, with each object of `values` as a further values file. */
  const helm = (args, ...values) =>
    output(path.join(lab.bin, 'helm'), [
      ...args,
      ...values.map((each) => `--values=${tempFile(t, 'values.yaml', each)}`),
    ]);
  const objects = async (namespace) => {
    const kinds = [...KINDS, ...Object.keys(OPERATOR_KINDS)].join();
    return JSON.parse(await kubectl(['get', kinds, `--namespace=${namespace}`, '--output=json'])).items;
  };
  return { kubectl, create, helm, objects };
}

function volumeDirectory(t, volume, objects) {
  if (volume.hostPath) return volume.hostPath.path;
  const find = (kind, name) => {
    const found = objects.find((each) => each.kind === kind && each.metadata.name === name);
    if (!found) throw new Error(`volume ${volume.name} names no ${kind} that exists`);
    return found;
  };
  const dir = tempDir(t);
  fs.chmodSync(dir, 0o777);
  if (volume.persistentVolumeClaim) find('PersistentVolumeClaim', volume.persistentVolumeClaim.claimName);
  if (volume.configMap || volume.secret) {
    const { data } = volume.secret
      ? find('Secret', volume.secret.secretName)
      : find('ConfigMap', volume.configMap.name);
    const items = (volume.secret ?? volume.configMap).items ?? Object.keys(data).map((key) => ({ key, path: key }));
    for (const item of items)
      fs.writeFileSync(path.join(dir, item.path), data[item.key], volume.secret ? 'base64' : 'utf8');
  }
  return dir;
}

/**
 * Runs a workload's first container on the built program: its arguments, variables, volumes, user and
 * read-only root. Resolves once its probes pass.
 */
export async function startPod(t, slurm, { spec }, objects, curlFlags = []) {
  const {
    containers: [container],
    volumes,
    securityContext,
  } = spec.template.spec;
  const system = await scratchRoot(t, slurm);
  await system.bind(built('batchsight'), '/usr/bin/batchsight');
  for (const { name, mountPath, readOnly = false } of container.volumeMounts) {
    await system.bind(
      volumeDirectory(
        t,
        volumes.find((each) => each.name === name),
        objects,
      ),
      mountPath,
      { readOnly },
    );
  }
  // Again, in case a volume has covered it.
  await system.bind(slurm.dir, slurm.dir);
  if (container.securityContext.readOnlyRootFilesystem) await system.makeReadOnly();

  const urlOf = ({ httpGet }) => {
    const { containerPort } = container.ports.find(({ name }) => name === httpGet.port);
    return `${httpGet.scheme.toLowerCase()}://127.0.0.1:${containerPort}${httpGet.path}`;
  };
  const pod = await system.start(['batchsight', ...container.args], {
    uid: securityContext.runAsUser,
    env: Object.fromEntries((container.env ?? []).map(({ name, value }) => [name, value])),
    url: urlOf(container.readinessProbe),
    curlFlags,
  });
  // As the kubelet asks: with no password, and trusting any certificate.
  await system.get(urlOf(container.livenessProbe), '--insecure');
  return { ...pod, get: system.get };
}
