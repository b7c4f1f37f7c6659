import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { KubernetesObject, V1Deployment, V1PodSpec } from '@kubernetes/client-node';
import { expect, it } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import manifest from '../../package.json' with { type: 'json' };
import { ROOT } from '../cli.ts';
import { CHART, run } from './tools.ts';

const DEMO = '--set demo.enabled=true';
const OWN = '--values k8s/examples/values.yaml';
const KEDA = '--api-versions keda.sh/v1alpha1/ScaledObject';
const DAEMONSET = `${OWN} --set capture.mode=daemonset,capture.interface=eth0`;

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');

async function render(flags: string) {
  const text = await run(['helm', 'template', 'flowsieve', CHART, ...flags.split(' ').filter(Boolean)]);
  const objects = parseAllDocuments(text).flatMap((document) => (document.toJS() as KubernetesObject | null) ?? []);
  const workloads = objects.filter(({ kind }) => /^(Deployment|DaemonSet)$/.test(String(kind))) as Pick<
    V1Deployment,
    'spec'
  >[];
  const pods = workloads.map(({ spec }) => spec?.template.spec as V1PodSpec);
  return {
    objects,
    kinds: objects.map(({ kind }) => kind),
    pods: Object.fromEntries(pods.map((pod) => [pod.containers[0].name, pod])),
    /** The components whose pod's spec has this text in it. */
    having: (part: string) =>
      pods
        .filter((pod) => JSON.stringify(pod).includes(part))
        .map((pod) => pod.containers[0].name)
        .sort(),
  };
}

it('has the schema, the dashboards and the plain manifests in step with their sources', async () => {
  await run(['npx', 'tsx', 'helm/generate.ts', '--check']);
  expect(parse(read(`${CHART}/Chart.yaml`))).toMatchObject({ version: manifest.version, appVersion: manifest.version });
});

it('passes the linters of charts, workflows and rules', async () => {
  expect(await run(['helm', 'lint', '--strict', CHART, ...DEMO.split(' ')])).toContain('0 chart(s) failed');
  expect(await run(['actionlint'])).toBe('');
  expect(await run(['promtool', 'check', 'rules', `${CHART}/alerts.yaml`])).toContain('SUCCESS');
});

it('has a test, advice and a line in the manual for each alert', async () => {
  expect(await run(['promtool', 'test', 'rules', 'helm/alerts.test.yaml'])).toContain('SUCCESS');
  const { groups } = parse(read(`${CHART}/alerts.yaml`)) as {
    groups: { rules: { alert: string; annotations: { description?: string } }[] }[];
  };
  for (const { alert, annotations } of groups.flatMap(({ rules }) => rules)) {
    expect(annotations.description, alert).toBeTruthy();
    expect(read('helm/alerts.test.yaml')).toContain(`alertname="${alert}"`);
    expect(read('docs/monitoring.md')).toContain(alert);
  }
});

it.each([
  ['', 'Set kafka.brokers to your Kafka, or demo.enabled=true'],
  ['--set kafka.brokers={a:9092}', 'Set database.secret'],
  [`${OWN} --set kafka.brokers={kafka}`, '/kafka/brokers/0'],
  [`${OWN} ${DEMO}`, 'demo.enabled brings its own Kafka, so kafka.brokers cannot be set too'],
  [`${DEMO} --set gpu.enable=true`, "'enable' not allowed"],
  [`${DEMO} --set gpu.trainer=true`, 'gpu.trainer needs gpu.enabled'],
  [`${DEMO} --set models=bytes`, "'default', 'paper'"],
  [`${DEMO} --set exporter.settings.billingTimezone=UTC`, "'billingTimezone' not allowed"],
  [`${DEMO} --set exporter.settings.usageRetentionMonths=0`, '/exporter/settings/usageRetentionMonths'],
  [`${DEMO} --set controller.settings.template=mine`, 'controller.settings.template is set by the chart'],
  [`${OWN} --set kafka.passwordSecret=`, 'kafka.username and kafka.passwordSecret go together'],
  [`${OWN} --set kafka.caSecret=,kafka.mechanism=plain`, 'password in the clear'],
  [`${OWN} --set capture.mode=daemonset`, 'capture.mode=daemonset needs capture.interface'],
  [`${OWN} --set capture.mode=mirror,capture.interface=eth1`, 'needs capture.nodeSelector'],
  [`${OWN} ${KEDA} --set kafka.partitions=3`, 'autoscaling.maxReplicas is over kafka.partitions'],
  [`${OWN} ${KEDA} --set applicationClassifier.serviceReplicas.chat=2`, 'KEDA decides the replicas'],
])('refuses "%s" by name', async (flags, sentence) => {
  await expect(render(flags)).rejects.toThrow(sentence);
});

it('gives each pod only the rights and keys that it needs', async () => {
  const { having, pods } = await render(DAEMONSET);
  for (const right of ['NET_RAW', 'hostNetwork', 'hostPath', 'probe.key', 'streams-probes']) {
    expect(having(right), right).toEqual(['capture']);
  }
  expect(having('serviceAccountName')).toEqual(['controller']);
  expect(having('store-app')).toEqual(['catalog', 'exporter', 'trainer']);
  expect(JSON.stringify(pods.capture)).not.toMatch(/cluster-key|streams-services/);
  for (const unneeded of ['NET_ADMIN', 'address.key', 'ca.key', 'flowsieve-admin', 'SEND_PACKETS']) {
    expect(having(unneeded), unneeded).toEqual([]);
  }

  const more = await render(`${DAEMONSET} --set capture.settings.mark=true,exporter.settings.ipfix={collector:4739}`);
  expect(more.having('NET_ADMIN')).toEqual(['capture']);
  expect(more.having('address.key')).toEqual(['exporter']);
});

it("takes the GPU's name, runtime and image from the values", async () => {
  expect((await render(OWN)).having('nvidia')).toEqual([]);
  const gpu = `${OWN} --set gpu.enabled=true,gpu.resourceName=nvidia.com/mig-1g.5gb,gpu.runtimeClassName=nvidia`;
  const { having, pods } = await render(gpu);
  expect(having('nvidia')).toEqual(['service-classifier']);
  expect(pods['service-classifier']).toMatchObject({
    runtimeClassName: 'nvidia',
    tolerations: [{ key: 'nvidia.com/gpu' }],
    containers: [{ image: `flowsieve-gpu:${manifest.version}`, resources: { limits: { 'nvidia.com/mig-1g.5gb': 1 } } }],
  });
  expect((await render(`${gpu},gpu.trainer=true`)).having('mig-1g')).toEqual(['service-classifier', 'trainer']);
});

it("renders KEDA's and the Prometheus Operator's objects only where their kinds exist", async () => {
  const optional = ['ScaledObject', 'TriggerAuthentication', 'ServiceMonitor', 'PrometheusRule'];
  expect((await render(OWN)).kinds.filter((kind) => optional.includes(String(kind)))).toEqual([]);
  const { kinds, objects } = await render(`${OWN} ${KEDA} --api-versions monitoring.coreos.com/v1/ServiceMonitor`);
  expect(kinds).toEqual(expect.arrayContaining(optional));
  expect(objects.find(({ kind }) => kind === 'ScaledObject')).toMatchObject({
    spec: { triggers: [{ metadata: { tls: 'enable', sasl: 'scram_sha512' } }] },
  });
});
