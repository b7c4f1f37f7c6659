import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ModelClient } from '@flowsieve/catalog-client';
import type { UsageRow } from '@flowsieve/proto/usage';
import { DEAD_LETTER_TOPIC, LABELLED_TOPIC, REPORTS_TOPIC, serviceTopic } from '@flowsieve/reports';
import { RpcClient } from '@flowsieve/rpc';
import { afterAll, beforeAll, beforeEach, expect, it, onTestFinished, vi } from 'vitest';
import { ROOT, SAMPLE } from '../cli.ts';
import { Cluster } from '../servers/cluster.ts';
import { type KafkaServer, startKafka } from '../servers/kafka.ts';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';
import { sampleReports } from '../servers/sample-reports.ts';
import type { ServiceProcess } from '../servers/service.ts';
import { SteadyLoad } from '../servers/steady-load.ts';
import { Uplink } from './uplink.ts';

const PATIENCE = { timeout: 180_000, interval: 100 };
const HOMES_PER_SECOND = 5;
const CUT_MILLISECONDS = 60_000;

let kafka: KafkaServer;
let postgres: PostgresServer;
let cluster: Cluster;
let load: SteadyLoad;
let services: Record<string, ServiceProcess>;
let gateway: ServiceProcess;
let mended: Promise<void>;
const uplinks = { kafka: new Uplink(), catalog: new Uplink() };

/** The tests are one story, in order: the load runs and the uplink stays cut while the other faults happen. */
beforeAll(async () => {
  await Promise.all(Object.values(uplinks).map((uplink) => uplink.listen()));
  [kafka, postgres] = await Promise.all([startKafka({ proxy: uplinks.kafka.address }), startPostgres()]);
  cluster = await new Cluster(kafka.broker, postgres.url, ['calm', 'mirror', 'calm-gateway', 'gateway']).start();
  await promoteAnsweringModels();
  uplinks.kafka.target = kafka.proxiedBroker;
  uplinks.catalog.target = cluster.catalog.address;
  services = {
    'service classifier': cluster.serviceClassifier(),
    'application classifier': cluster.applicationClassifier('--every-service'),
    trainer: cluster.trainer(postgres.url),
  };
  await Promise.all(Object.values(services).map((service) => service.start()));
  Object.assign(services, { catalog: cluster.catalog, exporter: cluster.exporter });

  // Names are hidden, so that each label rests on a model.
  const reports = await sampleReports(true);
  await new SteadyLoad(cluster, 'calm', reports).sendHome();
  await cluster.replay('calm-gateway', [`--file=${join(ROOT, SAMPLE)}`]);
  await cluster.drained();
  load = new SteadyLoad(cluster, 'mirror', reports);
  load.start(HOMES_PER_SECOND);
});

afterAll(async () => {
  void load.stop();
  for (const uplink of Object.values(uplinks)) uplink.close();
  await cluster.stop();
  await Promise.all([kafka.stop(), postgres.stop()]);
});

beforeEach(({ onTestFailed }) => {
  onTestFailed(() => {
    for (const { name, log } of cluster.processes) console.error(`${name}:\n${log.slice(-3000)}`);
  });
});

/** The sample's stand-in servers are like no real ones, so the built-in models turn most of their flows away. */
async function promoteAnsweringModels(): Promise<void> {
  const api = new RpcClient({ address: cluster.catalog.address });
  const registry = new ModelClient(api);
  const { models } = await registry.download();
  const { version } = await registry.upload({ ...models, service: { ...models.service, threshold: 0 } });
  await registry.promote(version);
  api.close();
}

/** Waits until a home that is sent from now on has come all the way. */
async function flowing(): Promise<void> {
  const { homes } = load;
  const stored = async () => (await cluster.usage([], `mirror/home-${homes + 1}`)).at(0)?.packets ?? 0;
  await vi.waitFor(async () => {
    expect(await stored()).toBeGreaterThan(0);
  }, PATIENCE);
}

it("keeps a gateway's reports while its uplink is cut, and across its own crash", async () => {
  const pipe = cluster.file('mirror.pipe');
  execFileSync('mkfifo', [pipe]);
  const flags = [`--file=${pipe}`, `--catalog-address=${uplinks.catalog.address}`];
  gateway = await cluster.capture('gateway', flags, uplinks.kafka.address).start();
  await expect.poll(() => gateway.metric('flowsieve_catalog_connected').catch(String), PATIENCE).toBe(1);
  for (const uplink of Object.values(uplinks)) uplink.cut();
  mended = sleep(CUT_MILLISECONDS).then(() => {
    for (const uplink of Object.values(uplinks)) uplink.mend();
  });

  await writeFile(pipe, await readFile(join(ROOT, SAMPLE)));
  await expect.poll(() => gateway.log, PATIENCE).toContain('stopped reading');
  const state = cluster.file('state');
  const bytesOnDisk = () =>
    readdirSync(state, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.includes('outbox-'))
      .reduce((sum, name) => sum + statSync(join(state, name)).size, 0);
  await vi.waitFor(async () => {
    expect(bytesOnDisk()).toBeGreaterThan(0);
    expect(await gateway.metric('flowsieve_outbox_bytes')).toBe(bytesOnDisk());
  }, PATIENCE);
  await gateway.stop('SIGKILL');
  await gateway.start();
  expect(await cluster.usage(['subscriber'], 'gateway')).toEqual([]);
});

it('sends malformed messages to the dead letters, with their reason', async () => {
  const topics = [REPORTS_TOPIC, serviceTopic('web'), LABELLED_TOPIC];
  const letters: unknown[] = [];
  const follower = await cluster.bus.follow([DEAD_LETTER_TOPIC], (messages) => {
    letters.push(...messages.map(({ headers }) => `${headers?.topic} ${headers?.reason}`));
  });
  onTestFinished(() => void follower.stop());
  await cluster.bus.produce(topics.map((topic) => ({ topic, value: Buffer.from('\xff not a batch', 'latin1') })));
  await expect.poll(() => new Set(letters), PATIENCE).toEqual(new Set(topics.map((topic) => `${topic} malformed`)));
  await flowing();
});

it('goes on with the last models when corrupt ones are promoted', async () => {
  const api = new RpcClient({ address: cluster.catalog.address });
  onTestFinished(() => {
    api.close();
  });
  const registry = new ModelClient(api);
  const { models } = await registry.download();
  // The registry refuses a damaged upload, so the damage happens in storage.
  const { version } = await registry.upload({ ...models, service: { ...models.service, threshold: 1 } });
  const damage = `update model_versions set weights = overlay(weights placing 'damaged' from 1000) where version = ${version}`;
  await postgres.run('psql', postgres.url, '--command', damage);
  await registry.promote(version);
  for (const name of ['service classifier', 'application classifier']) {
    await expect.poll(() => services[name].metric('flowsieve_model_load_failures_total'), PATIENCE).toBeGreaterThan(0);
    expect(await services[name].metric('flowsieve_model_version')).toBe(2);
  }
  await flowing();
  await registry.rollBack();
});

it.each(['catalog', 'service classifier', 'application classifier', 'exporter', 'trainer'])(
  'survives SIGKILL of the %s',
  async (name) => {
    await services[name].stop('SIGKILL');
    await services[name].start();
    await flowing();
  },
);

it('survives a crash of PostgreSQL', async () => {
  await postgres.crash();
  await expect.poll(() => cluster.exporter.metric('flowsieve_stage_failures_total'), PATIENCE).toBeGreaterThan(0);
  await postgres.resume();
  await flowing();
});

it('survives rebalances, as second replicas come and the first ones drain', async () => {
  const seconds = [
    cluster.serviceClassifier(),
    cluster.applicationClassifier('--service=web'),
    cluster.add('exporter', [`--database-url=${postgres.url}`, ...cluster.stageFlags()]),
  ];
  await Promise.all(seconds.map((service) => service.start()));
  for (const service of [seconds[0], seconds[2]]) {
    await expect.poll(() => service.metric('flowsieve_stage_messages_total'), PATIENCE).toBeGreaterThan(0);
  }
  const leaving = [services['service classifier'], seconds[1], seconds[2]];
  expect(await Promise.all(leaving.map((service) => service.stop()))).toEqual([0, 0, 0]);
  await flowing();
});

it('survives a crash of Kafka', async () => {
  await kafka.crash();
  await kafka.resume();
  await flowing();
});

it("delivers the gateway's reports once its uplink is back", async () => {
  await mended;
  await expect.poll(() => gateway.metric('flowsieve_outbox_bytes'), PATIENCE).toBe(0);
  await expect.poll(() => gateway.metric('flowsieve_catalog_connected'), PATIENCE).toBe(1);
});

it("ends with exactly an undisturbed run's usage, for every home", async () => {
  await load.stop();
  await cluster.drained();
  const bySubscriber = new Map<string, Record<string, UsageRow>>();
  for (const { subscriber, ...row } of await cluster.usage(['subscriber', 'service', 'application'])) {
    const rows = bySubscriber.get(subscriber) ?? {};
    bySubscriber.set(subscriber, { ...rows, [`${row.service}/${row.application}`]: { ...row, subscriber: '' } });
  }
  const calm = bySubscriber.get('calm/home-0') ?? {};
  expect(Object.values(calm).filter(({ estimated }) => estimated?.down).length).toBeGreaterThan(1);
  expect(load.homes).toBeGreaterThan(50);
  expect(bySubscriber.size).toBe(load.homes + 3);
  for (let home = 0; home < load.homes; home++)
    expect(bySubscriber.get(`mirror/home-${home}`), `home ${home}`).toEqual(calm);
  expect(bySubscriber.get('gateway')).toEqual(bySubscriber.get('calm-gateway'));
});

it('leaves the trainer with all of it read', async () => {
  await expect.poll(() => cluster.bus.lag('flowsieve.trainer', LABELLED_TOPIC), { timeout: 60_000 }).toBe(0);
});
