import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Message } from '@flowsieve/bus';
import { formatAddress, protocolName } from '@flowsieve/packets';
import { addressBytes } from '@flowsieve/packets/testing';
import { type Verdict, VerdictServiceService } from '@flowsieve/proto/verdicts';
import {
  DEAD_LETTER_TOPIC,
  LABELLED_TOPIC,
  readLabelled,
  REPORTS_TOPIC,
  ReportWriter,
  serviceTopic,
  Unsealer,
} from '@flowsieve/reports';
import { RpcClient } from '@flowsieve/rpc';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { buildManyHomes } from '../../bench/many-homes.ts';
import { classify, output, ROOT, type Row, SAMPLE } from '../cli.ts';
import { capturesIn, corpus } from '../corpus/corpus.ts';
import { bytesOf, Cluster } from '../servers/cluster.ts';
import { grpcurl } from '../servers/grpcurl.ts';
import { type KafkaServer, startKafka } from '../servers/kafka.ts';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';
import type { ServiceProcess } from '../servers/service.ts';

const FILE = `--file=${join(ROOT, SAMPLE)}`;
const SOON = { timeout: 60_000 };

let kafka: KafkaServer;
let postgres: PostgresServer;
let cluster: Cluster;
let manyHomes: string;
let classifier: ServiceProcess;
let applicationClassifiers: ServiceProcess[];

beforeAll(async () => {
  [kafka, postgres] = await Promise.all([startKafka(), startPostgres()]);
  const probes = ['named', 'hidden', 'watched', 'new-service', 'paper'];
  cluster = await new Cluster(kafka.broker, await postgres.createDatabase(), probes).start();
  manyHomes = cluster.file('many-homes.pcap');
  await buildManyHomes(capturesIn('full').map(corpus), manyHomes, { packets: 0, flows: 2000 });
  classifier = await cluster.serviceClassifier().start();
  // One service has a process of its own, and shares its consumer group with the process that serves them all.
  applicationClassifiers = await Promise.all([
    cluster.applicationClassifier('--service=calls').start(),
    cluster.applicationClassifier('--every-service').start(),
  ]);
});

afterAll(() => Promise.all([cluster.stop(), kafka.stop(), postgres.stop()]));

let readers = 0;
async function readTopic(topic: string): Promise<Message[]> {
  const group = `test-reader-${++readers}`;
  const messages: Message[] = [];
  const count = await cluster.bus.lag(group, topic);
  if (count === 0) return [];
  const consumer = cluster.bus.consume(group, topic, (batch) => void messages.push(...batch));
  await expect.poll(() => messages.length, SOON).toBe(count);
  void consumer.stop();
  return messages;
}

type ComparedFlow = Pick<
  Row,
  | 'protocol'
  | 'client'
  | 'client_port'
  | 'server'
  | 'server_port'
  | 'packets'
  | 'bytes'
  | 'service'
  | 'application'
  | 'confidence'
  | 'basis'
>;

function describeFlow(row: ComparedFlow): string {
  const ends = `${row.protocol} ${row.client}:${row.client_port} ${row.server}:${row.server_port}`;
  return `${ends} ${row.packets} ${row.bytes} ${row.service}/${row.application} ${row.basis}`;
}

async function expectSameAsClassify(probe: string, file: string, flags: string[], models: string[] = []) {
  await cluster.replay(probe, [`--file=${file}`, ...flags, ...(models.length > 0 ? ['--send-packets'] : [])]);
  await cluster.drained();
  const unsealer = new Unsealer(cluster.addressKeys.privateKey);
  const reports = (await readTopic(LABELLED_TOPIC))
    .flatMap((message) => readLabelled(message, cluster.clusterKey, unsealer))
    .flatMap((batch) => (batch.probe === probe ? batch.flows : []))
    .filter(({ report }) => report.sequence !== null)
    .sort((a, b) => Number(a.report.sequence) - Number(b.report.sequence));
  // A flow's counts are the sum of its reports, and its label is that of the last.
  const flows = new Map<string, ComparedFlow>();
  for (const { report, service, ...label } of reports) {
    const ends = {
      protocol: protocolName(report.protocol),
      client: formatAddress(report.client),
      client_port: report.clientPort,
      server: formatAddress(report.server),
      server_port: report.serverPort,
    };
    const key = JSON.stringify([ends, report.start]);
    const packets = (flows.get(key)?.packets ?? 0) + report.packetsUp + report.packetsDown;
    const bytes = (flows.get(key)?.bytes ?? 0) + report.bytesUp + report.bytesDown;
    flows.set(key, { ...label, ...ends, packets, bytes, service: service?.id ?? null });
  }
  const rows = classify([file, ...flags, ...models]);
  const [ours, theirs] = [[...flows.values()], rows].map((list) =>
    list.toSorted(
      (a, b) => describeFlow(a).localeCompare(describeFlow(b)) || Number(a.confidence) - Number(b.confidence),
    ),
  );
  expect(ours.map(describeFlow)).toEqual(theirs.map(describeFlow));
  // classify prints three decimals.
  const gaps = ours.map(({ confidence }, index) => Math.abs(Number(confidence) - Number(theirs[index].confidence)));
  expect(Math.max(...gaps)).toBeLessThan(0.00051);
  expect((await cluster.usage([], probe)).map(bytesOf)).toEqual([rows.reduce((sum, { bytes }) => sum + bytes, 0)]);
  return rows.filter(({ basis }) => basis === 'model').length;
}

async function watch(filter: { subscribers?: string[]; services?: string[] }): Promise<Verdict[]> {
  const api = new RpcClient({ address: classifier.address });
  const leaving = new AbortController();
  onTestFinished(() => {
    leaving.abort();
    api.close();
  });
  const verdicts: Verdict[] = [];
  const request = { subscribers: [], services: [], ...filter };
  const responses = api.calls(VerdictServiceService).watchVerdicts(request, { signal: leaving.signal });
  return new Promise((resolve, reject) => {
    (async () => {
      for await (const response of responses) {
        verdicts.push(...response.verdicts);
        resolve(verdicts);
      }
    })().catch(reject);
  });
}

test('separate processes give the labels and totals of classify', async () => {
  await expectSameAsClassify('named', join(ROOT, SAMPLE), []);
});

test("so they do for many homes' real traffic, with the names hidden", async () => {
  expect(await expectSameAsClassify('hidden', manyHomes, ['--hide-names'])).toBeGreaterThan(100);
});

test('a file that is read again counts once', async () => {
  const before = await cluster.usage([], 'named');
  await cluster.replay('named', [FILE]);
  await cluster.drained();
  expect(await cluster.usage([], 'named')).toEqual(before);
});

/** Whether any stretch of the sample's packets that is long enough to be no accident is in the bytes. */
function holdsPayload(bytes: Buffer): boolean {
  const sample = readFileSync(join(ROOT, SAMPLE));
  const seen = new Set<string>();
  for (let at = 0; at + 16 <= bytes.length; at++) seen.add(bytes.toString('latin1', at, at + 16));
  for (let at = 0; at + 16 <= sample.length; at++) {
    if (seen.has(sample.toString('latin1', at, at + 16)) && new Set(sample.subarray(at, at + 16)).size > 6) return true;
  }
  return false;
}

test('no topic holds a payload byte, a server name or a clear address', async () => {
  const topics = (await cluster.bus.listTopics()).filter((topic) => topic.startsWith('flowsieve.'));
  const everything = Buffer.concat((await Promise.all(topics.map(readTopic))).flat().map(({ value }) => value));
  expect(everything.length).toBeGreaterThan(10_000);
  const rows = classify([SAMPLE]);
  const names = rows.flatMap(({ server_name }) => server_name ?? []);
  const addresses = rows.flatMap(({ client, server }) => [client, server]);
  const secrets = [...names, ...addresses].map((text) => Buffer.from(text));
  for (const address of addresses)
    secrets.push(Buffer.from(addressBytes(address)), Buffer.from(addressBytes(address)).reverse());
  expect(secrets.filter((secret) => everything.includes(secret))).toEqual([]);
  expect(holdsPayload(everything)).toBe(false);
});

test('verdicts are streamed by subscriber and service, from the first packets on', async () => {
  const [calls, others] = await Promise.all([
    watch({ subscribers: ['watched'], services: ['calls'] }),
    watch({ subscribers: ['nobody'] }),
  ]);
  await cluster.replay('watched', [FILE]);
  const callBytes = classify([SAMPLE]).reduce((sum, row) => sum + (row.service === 'calls' ? row.bytes : 0), 0);
  await expect.poll(() => calls.reduce((sum, each) => sum + each.bytesUp + each.bytesDown, 0), SOON).toBe(callBytes);
  expect(calls).toContainEqual(expect.objectContaining({ kind: 'early', service: 'calls', dscp: 34 }));
  expect(new Set(calls.map(({ service }) => service))).toEqual(new Set(['calls']));
  expect(others).toEqual([]);
  await expect(watch({ services: ['vidoe'] })).rejects.toThrow('no service "vidoe"');
});

test('malformed and wrongly signed messages go to the dead letters, and block nothing', async () => {
  const state = {
    boot: 'b',
    catalogRevision: 0,
    modelVersion: 0,
    droppedPackets: 0,
    droppedReports: 0,
    droppedBytes: 0,
  };
  const signed = (id: string): Message => new ReportWriter({ probe: cluster.identity(id) }).write([], state);
  const tampered = signed('named');
  tampered.value[tampered.value.length - 1] ^= 1;
  await cluster.bus.produce([
    { topic: REPORTS_TOPIC, value: Buffer.from('not a message') },
    signed('stranger'),
    tampered,
    { ...signed('named'), topic: serviceTopic('calls') },
  ]);
  await cluster.drained();
  expect(await readTopic(DEAD_LETTER_TOPIC)).toHaveLength(4);
  for (const reason of ['malformed', 'unknown-probe', 'bad-signature']) {
    expect(await classifier.metric(`flowsieve_dead_letters_total{stage="service-classifier",reason="${reason}"`)).toBe(
      1,
    );
  }
});

test('a dead letter counts once its probe is registered and it is sent again', async () => {
  await cluster.replay('late', [FILE]);
  await cluster.drained();
  expect(await cluster.usage(['subscriber'], 'late')).toEqual([]);
  const server = `--server=${cluster.catalog.address}`;
  output(['probes', 'add', 'late', `--key-file=${cluster.file('probe.key')}`, server]);
  expect(output(['resend-dead-letters', `--kafka-brokers=${kafka.broker}`])).toMatch(/unknown-probe +\d/);
  await cluster.drained();
  expect((await cluster.usage([], 'late')).map(bytesOf)).toEqual((await cluster.usage([], 'named')).map(bytesOf));
});

test('a service that is added through grpcurl labels traffic, with no restart', async () => {
  const call = (method: string, request: object) =>
    grpcurl(
      '-plaintext',
      '-d',
      JSON.stringify(request),
      cluster.catalog.address,
      `flowsieve.v1.CatalogService/${method}`,
    );
  const verdicts = await watch({ subscribers: ['new-service'] });
  const capture = await cluster.capture('new-service', [FILE, '--loop', '--paced']).start();
  await call('CreateService', { service: { id: 'backup', dscp: 'LE' } });
  await call('CreateApplication', {
    application: { id: 'backup/nas', endpoints: [{ addresses: ['203.0.113.99/32'] }] },
  });
  await expect
    .poll(() => verdicts.find(({ service }) => service === 'backup'), { timeout: 120_000 })
    .toMatchObject({ application: 'nas', dscp: 1 });
  expect(await capture.stop()).toBe(0);
  await cluster.drained();
  expect((await cluster.usage(['service'], 'new-service')).map(({ service }) => service)).toContain('backup');
  await call('DeleteApplication', { id: 'backup/nas' });
});

test("the paper's models are swapped in, and give the labels and totals of classify", async () => {
  const models = cluster.file('paper');
  output(['train', SAMPLE, '--representation=bytes', '--epochs=2', '--backend=wasm', `--out=${models}`]);
  output(['models', 'push', models, '--promote', `--server=${cluster.catalog.address}`]);
  for (const service of [classifier, ...applicationClassifiers]) {
    await expect.poll(() => service.metric('flowsieve_model_version'), SOON).toBe(2);
  }
  await cluster.replay('watched', [FILE, '--send-packets']);
  expect(await expectSameAsClassify('paper', manyHomes, ['--hide-names'], [`--models=${models}`])).toBeGreaterThan(10);
  // The search above would have found packets, had there been any.
  expect(holdsPayload(Buffer.concat((await readTopic(REPORTS_TOPIC)).map(({ value }) => value)))).toBe(true);
});

test('every service is ready, and drains on SIGTERM', async () => {
  const services = [classifier, ...applicationClassifiers, cluster.exporter, cluster.catalog];
  for (const service of services) expect((await service.get('/readyz')).status).toBe(200);
  expect(await Promise.all(services.map((service) => service.stop()))).toEqual(services.map(() => 0));
});
