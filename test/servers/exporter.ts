import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { createRequire } from 'node:module';
import { type Bus, MemoryBus, type Message } from '@flowsieve/bus';
import { readCatalog } from '@flowsieve/catalog/file';
import { openPostgres } from '@flowsieve/database';
import { exporter } from '@flowsieve/exporter';
import type { LabelledFlow } from '@flowsieve/models';
import { LABELLED_TOPIC, type ProbeState, readReports, ReportWriter, writeLabelled } from '@flowsieve/reports';
import type { Tokens } from '@flowsieve/rpc';
import { RpcServer } from '@flowsieve/rpc/server';
import { type Host, runProcess } from '@flowsieve/runtime';

const clusterKey = randomBytes(32);
const addressKeys = generateKeyPairSync('ec', { namedCurve: 'P-256' });
const probeKeys = generateKeyPairSync('ed25519');
const probe = { id: 'mirror', key: probeKeys.privateKey };
const probes = new Map([[probe.id, { scope: 'isp', publicKey: probeKeys.publicKey }]]);
const writers = {
  sealed: new ReportWriter({ probe, sealingKey: addressKeys.publicKey }),
  bare: new ReportWriter({ probe }),
};
const STATE = {
  boot: 'first',
  catalogRevision: 0,
  modelVersion: 0,
  droppedPackets: 0,
  droppedReports: 0,
  droppedBytes: 0,
};

/** What the classifiers would make of one batch from the probe `mirror`, whose scope is `isp`. */
export function labelledMessages(
  flows: readonly LabelledFlow[],
  state: Partial<ProbeState> = {},
  hasAddresses: boolean = true,
): Message[] {
  const sent = writers[hasAddresses ? 'sealed' : 'bare'].write(
    flows.map(({ report }) => report),
    { ...STATE, ...state },
  );
  const { messages, reports, ...source } = readReports(sent, probes);
  const carried = flows.map((flow, position) => ({
    ...flow,
    report: reports[position],
    message: messages[position],
    position,
  }));
  const batches = [...new Set(flows.map(({ service }) => service))].map((service) => ({
    ...source,
    service,
    flows: carried.filter((flow) => flow.service === service),
  }));
  return writeLabelled(LABELLED_TOPIC, batches, clusterKey);
}

export interface RunningExporter {
  /** Of its gRPC API. */
  address: string;
  bus: Bus;
  /** How many messages it has yet to store. */
  lag(): Promise<number>;
  metrics(): Promise<string>;
  stop(): Promise<void>;
}

/** The exporter service in this process, on an in-memory bus. */
export function startExporter(databaseUrl: string, settings: object = {}, tokens?: Tokens): Promise<RunningExporter> {
  return new Promise((resolve, reject) => {
    const start = async (host: Host): Promise<void> => {
      const bus = new MemoryBus(host.log);
      const database = await openPostgres(databaseUrl);
      host.onStop(() => database.close());
      const server = new RpcServer({ listen: { host: '127.0.0.1', port: 0 }, tokens });
      host.onStop(() => server.close());
      const builtIn = {
        catalog: () => readCatalog(createRequire(import.meta.url).resolve('@flowsieve/catalog/catalog.yaml')),
        models: () => Promise.reject(new Error('the exporter needs no models')),
      };
      const resources = {
        bus,
        database,
        server,
        clusterKey,
        builtIn,
        addressKey: addressKeys.privateKey,
        catalogApi: undefined,
      };
      await exporter.start(exporter.settings.parse(settings), resources, host);
      resolve({
        address: await server.listen(),
        bus,
        lag: () => bus.lag('flowsieve.exporter', LABELLED_TOPIC),
        metrics: () => host.metrics.scrape(),
        stop() {
          host.finish();
          return ended;
        },
      });
    };
    const ended = runProcess('exporter', { logLevel: 'error', metricsListen: '127.0.0.1:0' }, start);
    ended.catch(reject);
  });
}
