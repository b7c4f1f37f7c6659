import { generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KafkaBus } from '@flowsieve/bus/kafka';
import { type UsageRow, UsageServiceService } from '@flowsieve/proto/usage';
import {
  applicationClassifierGroup,
  LABELLED_TOPIC,
  REPORTS_TOPIC,
  SERVICE_CLASSIFIER_GROUP,
  serviceOfTopic,
} from '@flowsieve/reports';
import { RpcClient } from '@flowsieve/rpc';
import { pino } from 'pino';
import { ServiceProcess } from './service.ts';

const PARTITIONS = 2;

/** The services as processes of their own, on a Kafka and a database that nothing else uses. */
export class Cluster {
  /** Holds the keys, and the probes' state. */
  readonly folder = mkdtempSync(join(tmpdir(), 'flowsieve-cluster-'));
  readonly clusterKey = Buffer.from(randomBytes(16).toString('hex'));
  readonly addressKeys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  /** For the test's own use. */
  readonly bus: KafkaBus;
  /** Every process that was made here, running or not. */
  readonly processes: ServiceProcess[] = [];
  readonly catalog: ServiceProcess;
  readonly exporter: ServiceProcess;
  private readonly broker: string;
  private readonly probeKeys = generateKeyPairSync('ed25519');

  /** Each of the probes is registered with its id as its scope. */
  constructor(broker: string, databaseUrl: string, probes: readonly string[], exporterFlags: string[] = []) {
    this.broker = broker;
    const newTopics = { partitions: PARTITIONS, retentionHours: 1 };
    this.bus = new KafkaBus({ brokers: [broker], newTopics }, pino({ level: 'silent' }));
    const { privateKey, publicKey } = this.addressKeys;
    writeFileSync(this.file('cluster.key'), this.clusterKey);
    writeFileSync(this.file('address.key'), privateKey.export({ type: 'pkcs8', format: 'pem' }));
    writeFileSync(this.file('sealing.key'), publicKey.export({ type: 'spki', format: 'pem' }));
    writeFileSync(this.file('probe.key'), this.probeKeys.privateKey.export({ type: 'pkcs8', format: 'pem' }));
    const database = `--database-url=${databaseUrl}`;
    const registered = probes.map((id) => `--probes=${id}=${this.file('probe.key')}`);
    this.catalog = this.add('catalog', [database, ...registered]);
    const addressKey = `--address-key-file=${this.file('address.key')}`;
    this.exporter = this.add('exporter', [database, addressKey, ...this.stageFlags(), ...exporterFlags]);
  }

  file(name: string): string {
    return join(this.folder, name);
  }

  /** All probes here have the same key. */
  identity(id: string): { id: string; key: KeyObject } {
    return { id, key: this.probeKeys.privateKey };
  }

  /** Starts the catalog and the exporter. The methods below need their addresses, and give processes to start. */
  async start(): Promise<this> {
    await Promise.all([this.catalog.start(), this.exporter.start()]);
    return this;
  }

  serviceClassifier(...flags: string[]): ServiceProcess {
    const exporter = `--exporter-address=${this.exporter.address}`;
    return this.add('service-classifier', [...this.stageFlags(), this.catalogFlag(), exporter, ...flags]);
  }

  applicationClassifier(...flags: string[]): ServiceProcess {
    return this.add('application-classifier', [...this.stageFlags(), this.catalogFlag(), ...flags]);
  }

  trainer(databaseUrl: string, ...flags: string[]): ServiceProcess {
    const own = [`--database-url=${databaseUrl}`, `--exporter-address=${this.exporter.address}`];
    return this.add('trainer', [...own, ...this.stageFlags(), this.catalogFlag(), ...flags]);
  }

  /** A later flag wins, except that lists add up. So a test that needs another broker passes it here. */
  capture(probe: string, flags: string[], broker: string = this.broker): ServiceProcess {
    return this.add('capture', [
      `--kafka-brokers=${broker}`,
      this.catalogFlag(),
      `--probe-id=${probe}`,
      `--probe-key-file=${this.file('probe.key')}`,
      `--sealing-key-file=${this.file('sealing.key')}`,
      `--state-dir=${this.file('state')}`,
      ...flags,
    ]);
  }

  /** Runs a probe to the end of its file. */
  async replay(probe: string, flags: string[]): Promise<void> {
    const capture = await this.capture(probe, flags).start();
    if ((await capture.ended) !== 0) throw new Error(capture.log);
  }

  /** Waits until the exporter has stored all that the probes have sent. */
  async drained(): Promise<void> {
    await this.drainedServiceTopics();
    await this.consumed('flowsieve.exporter', LABELLED_TOPIC);
  }

  async drainedServiceTopics(): Promise<void> {
    await this.consumed(SERVICE_CLASSIFIER_GROUP, REPORTS_TOPIC);
    for (const topic of await this.bus.listTopics()) {
      const service = serviceOfTopic(topic);
      if (service) await this.consumed(applicationClassifierGroup(service), topic);
    }
  }

  async consumed(group: string, topic: string): Promise<void> {
    while ((await this.bus.lag(group, topic).catch(() => 1)) > 0) await sleep(200);
  }

  async usage(groupBy: string[], subscriber = ''): Promise<UsageRow[]> {
    const api = new RpcClient({ address: this.exporter.address });
    const rows: UsageRow[] = [];
    const request = { groupBy, subscriber, services: [], limit: 0 };
    for await (const response of api.calls(UsageServiceService).queryUsage(request)) rows.push(...response.rows);
    api.close();
    return rows;
  }

  async stop(): Promise<void> {
    await Promise.all([this.bus.close(), ...this.processes.map((service) => service.stop('SIGKILL'))]);
    rmSync(this.folder, { recursive: true });
  }

  /** For any service that reads and writes the cluster's topics. */
  stageFlags(): string[] {
    const clusterKey = `--cluster-key-file=${this.file('cluster.key')}`;
    return [`--kafka-brokers=${this.broker}`, `--kafka-partitions=${PARTITIONS}`, clusterKey];
  }

  catalogFlag(): string {
    return `--catalog-address=${this.catalog.address}`;
  }

  add(name: string, flags: readonly string[]): ServiceProcess {
    const service = new ServiceProcess(name, flags);
    this.processes.push(service);
    return service;
  }
}

export function bytesOf({ proved, estimated, unknown }: UsageRow): number {
  return [proved, estimated, unknown].reduce((sum, volume) => sum + (volume?.up ?? 0) + (volume?.down ?? 0), 0);
}
