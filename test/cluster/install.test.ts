// One release's life, in order. Each test starts where the last one ended.
import { X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readCatalog } from '@flowsieve/catalog/file';
import { readModelSet, writeModelSet } from '@flowsieve/models';
import type { V1Deployment, V1Secret } from '@kubernetes/client-node';
import { afterAll, beforeAll, beforeEach, expect, it } from 'vitest';
import { classify, ROOT, type Row, SAMPLE } from '../cli.ts';
import { type Cluster, startCluster } from './cluster.ts';
import { feedHomes, startOutsideProbe } from './outside-probe.ts';
import { dashboardQueries, startPrometheus } from './prometheus.ts';
import { eventually, NAMESPACE, Release } from './release.ts';
import { CHART } from './tools.ts';

const MANAGED = 'deployments --selector flowsieve/template';
const classifierOf = (service: string) => `flowsieve-application-classifier-${service}`;
const shipped = await readModelSet(join(ROOT, 'models/default'));
const { services } = await readCatalog(join(ROOT, 'libs/catalog/catalog.yaml'));
const sensitive = services.filter((service) => service.sensitive).map(({ id }) => id);

let cluster: Cluster;
let release: Release;
let query: Awaited<ReturnType<typeof startPrometheus>>;
let hasFailed = false;

beforeAll(async () => {
  cluster = await startCluster();
  release = new Release(cluster);
});
afterAll(() => cluster.stop());
beforeEach(({ skip, onTestFailed }) => {
  skip(hasFailed, 'an earlier step failed');
  onTestFailed(async () => {
    hasFailed = true;
    console.error(await release.describe());
  });
});

const enforce = (level: string) =>
  release.kubectl(`label --overwrite namespace ${NAMESPACE} pod-security.kubernetes.io/enforce=${level}`);
const promotedModels = () => join(cluster.folder, 'models');

/** Promotes the shipped models, with application models for only these services. */
async function promote(...services: string[]) {
  const applications = new Map([...shipped.applications].filter(([service]) => services.includes(service)));
  await writeModelSet(promotedModels(), { ...shipped, applications });
  await release.call('catalog', 'admin', `models push ${promotedModels()} --promote`);
}

type Counted = Pick<Row, 'service' | 'application' | 'bytes' | 'packets'> & { flows?: number };

function totals(rows: Counted[], nameOf = (row: Counted) => `${row.service ?? ''}/${row.application ?? ''}`) {
  const sums: Record<string, { bytes: number; packets: number; flows: number }> = {};
  for (const row of rows) {
    const sum = (sums[nameOf(row)] ??= { bytes: 0, packets: 0, flows: 0 });
    sum.bytes += row.bytes;
    sum.packets += row.packets;
    sum.flows += row.flows ?? 1;
  }
  return sums;
}

async function usageOf(subscriber: string) {
  const command = `usage show --subscriber ${subscriber} --by service,application --format json`;
  const rows = JSON.parse(await release.call('exporter', 'reader', command)) as (Omit<Counted, 'bytes'> &
    Record<'bytes_up' | 'bytes_down', number>)[];
  return rows.map((row) => ({ ...row, bytes: row.bytes_up + row.bytes_down }));
}

/** The subscriber's total must be the sample's, `copies` times, and stay so once nothing waits in Kafka. */
async function expectCopies(subscriber: string, copies: number) {
  const { bytes, packets, flows } = totals(classify([SAMPLE]), () => 'all').all;
  const check = async () => {
    const { all } = totals(await usageOf(subscriber), () => 'all');
    expect(all).toEqual({ bytes: copies * bytes, packets: copies * packets, flows: copies * flows });
  };
  await eventually(check, 120_000);
  await eventually(async () => {
    expect(await query('sum(flowsieve_consumer_lag) == 0')).toHaveLength(1);
  });
  await check();
}

it('accepts the plain manifests, and their script makes the secrets that they mount', async () => {
  await release.kubectl(`create namespace ${NAMESPACE}`);
  await enforce('restricted');
  await release.kubectl('apply --dry-run=server --warnings-as-errors --filename k8s/flowsieve.yaml');

  const script = ['k8s/create-secrets.sh', 'default', 'flowsieve', '192.0.2.1'];
  await cluster.run(script);
  await expect(cluster.run(script)).rejects.toThrow('nothing was changed');
  const secrets = await release.list<V1Secret>('secrets --namespace default');
  const read = (name: string, key: string) =>
    Buffer.from(secrets.find(({ metadata }) => metadata?.name === `flowsieve-${name}`)?.data?.[key] ?? '', 'base64');
  const manifests = readFileSync(join(ROOT, 'k8s/flowsieve.yaml'), 'utf8');
  const mounted = [...manifests.matchAll(/name: "flowsieve-(\w+)", items: \[\{ key: "(.+?)"/g)];
  expect(mounted).not.toEqual([]);
  for (const [, name, key] of mounted) expect(read(name, key).length, `${name} ${key}`).toBeGreaterThan(32);
  const certificate = new X509Certificate(read('server', 'tls.crt'));
  expect(certificate.verify(new X509Certificate(read('public', 'ca.crt')).publicKey)).toBe(true);
  expect([certificate.checkHost('flowsieve-catalog'), certificate.checkIP('192.0.2.1')]).not.toContain(undefined);
});

it('installs under the restricted Pod Security Standard, with a Deployment for each model', async () => {
  await release.helm(`install flowsieve ${CHART} --values test/cluster/values.yaml`);
  await eventually(async () => {
    expect(await release.names(MANAGED)).toEqual([...shipped.applications.keys()].sort().map(classifierOf));
  });
  await release.settle();
  query = await startPrometheus(cluster, release);
});

it('runs one inference in `helm test`, and names the device', async () => {
  expect(await release.helm('test flowsieve --logs')).toMatch(/wasm.*cpu/s);
});

it('removes the Deployments of services that have lost their model', async () => {
  await promote('video-streaming');
  await eventually(async () => {
    expect(await release.names(MANAGED)).toEqual([classifierOf('video-streaming')]);
  });
});

it('creates a Deployment within 10 s of the promotion of a model for a new service', async () => {
  await promote('video-streaming', 'calls');
  const { metadata } = await eventually(
    async () => JSON.parse(await release.kubectl(`get deployment ${classifierOf('calls')} -o json`)) as V1Deployment,
  );
  const log = await release.kubectl('logs deployment/flowsieve-catalog');
  const promotion = JSON.parse(log.split('\n').find((line) => line.includes('"modelVersion":3')) ?? '') as {
    time: string;
  };
  expect(Date.parse(String(metadata?.creationTimestamp)) - Date.parse(promotion.time)).toBeLessThan(10_000);
});

it('brings back a deleted Deployment, and repairs a changed one', async () => {
  await release.kubectl(`delete deployment ${classifierOf('calls')}`);
  await release.kubectl(`scale deployment ${classifierOf('video-streaming')} --replicas 0`);
  await eventually(async () => {
    expect((await release.list<V1Deployment>(MANAGED)).map(({ spec }) => spec?.replicas)).toEqual([1, 1]);
  });
  await release.settle();
});

it('gives a gRPC client the right usage for a replayed capture', async () => {
  const probe = await startOutsideProbe('first', ['--file', SAMPLE], cluster, release);
  await probe.finish();
  const expected = classify(['--models', promotedModels(), SAMPLE]).map((row) =>
    sensitive.includes(String(row.service)) ? { ...row, service: 'private', application: null } : row,
  );
  await eventually(async () => {
    expect(totals(await usageOf('first'))).toEqual(totals(expected));
  }, 120_000);
});

it('survives a killed controller and upgrades every pod under load, with exact totals and the same secrets', async () => {
  const secrets = async () =>
    (await release.list<V1Secret>('secrets --field-selector type=Opaque')).map(({ data }) => data);
  const before = await secrets();
  // From here on, the chart and the controller write KEDA's and the Prometheus Operator's objects too.
  await release.kubectl('create --filename test/cluster/kinds.yaml');

  const probe = await startOutsideProbe('busy', ['--file=-', '--subscriber-by=vlan'], cluster, release);
  const stopLoad = feedHomes(probe.input);
  await eventually(async () => {
    expect(await usageOf('busy')).not.toEqual([]);
  });
  await release.kill('controller');
  await release.kubectl(`delete deployment ${classifierOf('calls')}`);
  await eventually(async () => {
    expect((await release.pods('controller'))[0].status?.containerStatuses?.[0]).toMatchObject({
      ready: true,
      lastState: { terminated: { exitCode: 137 } },
    });
    expect(await release.names(MANAGED)).toEqual([classifierOf('calls'), classifierOf('video-streaming')]);
  });
  const oldPods = await release.names('pods --selector !statefulset.kubernetes.io/pod-name');
  await release.upgrade('logLevel=warn,exporter.replicas=2');
  await eventually(async () => {
    expect((await release.names('pods')).filter((pod) => oldPods.includes(pod))).toEqual([]);
  });
  await release.settle();
  const homes = stopLoad();
  await probe.finish();

  await expectCopies('busy', homes);
  expect(await secrets()).toEqual(before);
  expect(await release.names('scaledobjects')).toEqual(
    expect.arrayContaining([classifierOf('calls'), 'flowsieve-service-classifier']),
  );
});

it('counts what a mirror port carries', async () => {
  // With no IPv6 of its own, the link carries only what is replayed.
  await cluster.run([
    'ip',
    'link',
    'add',
    'mirror',
    'mtu',
    '9000',
    'type',
    'veth',
    'peer',
    'name',
    'switch',
    'mtu',
    '9000',
  ]);
  for (const link of ['mirror', 'switch']) {
    await cluster.run(['ip', 'link', 'set', link, 'addrgenmode', 'none']);
    await cluster.run(['ip', 'link', 'set', link, 'up']);
  }
  await enforce('privileged');
  await release.upgrade(
    'capture.mode=mirror,capture.interface=mirror,capture.nodeSelector.kubernetes\\.io/hostname=node',
  );
  await release.settle();
  await cluster.run(['tcpreplay', '--intf1=switch', '--multiplier=4', SAMPLE]);
  await eventually(async () => {
    expect(await query('flowsieve_capture_packets_total{component="capture"} > 2000')).toHaveLength(1);
  });
  // A probe that stops reports its open flows.
  await release.upgrade('capture.mode=none,capture.interface=');
  await expectCopies('cluster', 1);
});

it('has data in Prometheus for every dashboard query, and for every metric that an alert reads', async () => {
  // Only an exporter with collectors or switches has the rest.
  const alerted =
    readFileSync(join(ROOT, CHART, 'alerts.yaml'), 'utf8').match(/\bflowsieve_(?!export_|sdn_)\w+/g) ?? [];
  const waiting = new Set([...dashboardQueries(), ...alerted]);
  await eventually(async () => {
    for (const expression of waiting) {
      if ((await query(expression)).some(({ value }) => Number.isFinite(Number(value[1])))) waiting.delete(expression);
    }
    expect([...waiting]).toEqual([]);
  }, 120_000);

  const labels = (await query('{job="flowsieve"}')).flatMap(({ metric }) => Object.entries(metric));
  expect(labels.filter(([name, value]) => /subscriber|probe/.test(name) || /^(first|busy|demo)$/.test(value))).toEqual(
    [],
  );
});

it('deletes nothing while the catalog is out of reach, and still repairs', async () => {
  await release.kubectl('scale deployment flowsieve-catalog --replicas 0');
  await eventually(async () => {
    expect(await query('flowsieve_catalog_connected{component="controller"} == 0')).toHaveLength(1);
  });
  await release.kubectl(`delete deployment ${classifierOf('calls')}`);
  await eventually(async () => {
    expect(await release.names(MANAGED)).toEqual([classifierOf('calls'), classifierOf('video-streaming')]);
  });
  await release.kubectl('scale deployment flowsieve-catalog --replicas 1');
  await release.settle();
});

it('places the classifier only on a node that offers a GPU, once that is on', async () => {
  await release.upgrade('gpu.enabled=true');
  const wantsGpu = async () =>
    (await release.pods('service-classifier')).find(
      ({ spec }) => spec?.containers[0].resources?.limits?.['nvidia.com/gpu'],
    );
  await eventually(async () => {
    expect((await wantsGpu())?.status?.conditions?.[0].message).toContain('Insufficient nvidia.com/gpu');
  });
  const allocatable = { cpu: '8', memory: '32Gi', pods: '9', 'nvidia.com/gpu': '1' };
  await release.kubectl('create --filename -', {
    apiVersion: 'v1',
    kind: 'Node',
    metadata: { name: 'with-gpu' },
    spec: { taints: [{ key: 'nvidia.com/gpu', effect: 'NoSchedule' }] },
    status: { capacity: allocatable, allocatable },
  });
  await eventually(async () => {
    expect((await wantsGpu())?.spec?.nodeName).toBe('with-gpu');
  });
  await release.upgrade('gpu.enabled=false');
  // No kubelet is there to end it.
  await release.kubectl('delete node with-gpu');
  await release.kubectl('delete pods --field-selector spec.nodeName=with-gpu --force');
});

it('leaves no workload after an uninstall, and keeps the data', async () => {
  const before = await usageOf('busy');
  await release.helm('uninstall flowsieve');
  await eventually(async () => {
    expect(await release.names('all,podtemplates,scaledobjects')).toEqual([]);
  });

  await release.helm(`install flowsieve ${CHART} --values test/cluster/values.yaml --set models=paper`);
  await release.settle();
  // A Service leads to a ready pod only once kube-proxy has heard of it.
  expect(await eventually(() => usageOf('busy'))).toEqual(before);
});

it("labels with the paper's models in that new install", async () => {
  await eventually(async () => {
    expect(await release.names(MANAGED)).toEqual([classifierOf('chat')]);
    expect(
      await query('flowsieve_model_checks_total{result!="unknown"} > 0 and on (pod) flowsieve_model_version > 3'),
    ).not.toEqual([]);
  });
  expect(JSON.parse(await release.call('catalog', 'reader', 'models list --format json'))).toContainEqual(
    expect.objectContaining({ promoted: true, representation: 'bytes' }),
  );
});
