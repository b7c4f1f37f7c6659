// Writes this build's formats to fixtures/VERSION, from the sample capture. Needs PostgreSQL, for pg_dump.
import { execFileSync } from 'node:child_process';
import { createPublicKey } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Catalog, RuleSet } from '@flowsieve/catalog';
import { formatCatalog } from '@flowsieve/catalog/write';
import { CatalogFeed, ModelClient } from '@flowsieve/catalog-client';
import { openPostgres } from '@flowsieve/database';
import { CaptureFlows, type FlowReport } from '@flowsieve/flows';
import {
  APPLICATION_SIDE,
  byteMatrices,
  Classifier,
  elementCount,
  LATEST_FORMAT,
  type Layer,
  loadBackend,
  type Model,
  type ModelSet,
  REPRESENTATION_NAMES,
  type RepresentationName,
  SERVICE_SIDE,
  ServiceStage,
  SHAPE_MATRICES,
  weightShapes,
  writeModelSet,
} from '@flowsieve/models';
import { fileSource } from '@flowsieve/packets';
import { Spool } from '@flowsieve/probe';
import { CatalogServiceService, Service } from '@flowsieve/proto/catalog';
import { ProbeServiceService } from '@flowsieve/proto/probes';
import { type FlowBatch, LABELLED_TOPIC, readReports, ReportWriter, writeLabelled } from '@flowsieve/reports';
import manifest from '../../package.json' with { type: 'json' };
import { idOf, packWindows } from '../../services/trainer/src/sample/kept-flow.ts';
import { Store } from '../../services/trainer/src/store.ts';
import { BUILT_IN, startCatalog } from '../servers/catalog.ts';
import { startPostgres } from '../servers/postgres.ts';
import { bootState } from '../servers/sample-reports.ts';
import { ADDRESS_KEY, CLUSTER_KEY, PROBE, PROBES } from './keys.ts';
import { READERS } from './read.ts';

const ROOT = join(import.meta.dirname, '../..');
const folder = join(import.meta.dirname, 'fixtures', manifest.version);
const REPORTS = 6;
const LAYERS: Layer[] = [
  { kind: 'conv', size: [1, 3], stride: 1, filters: 2 },
  { kind: 'maxPool', size: [1, 4], stride: 4 },
  { kind: 'dense', units: 3 },
];

// Fails if the folder exists, since a release's fixtures never change.
await mkdir(folder);
execFileSync('npx', ['buf', 'build', 'proto', '--exclude-source-info', `--output=${folder}/proto.binpb`], {
  cwd: ROOT,
});
const catalog = smallCatalog(await BUILT_IN.catalog());
await writeFile(join(folder, 'catalog.yaml'), formatCatalog(catalog));
for (const name of REPRESENTATION_NAMES) await writeModelSet(join(folder, name), untrainedModels(name));
await writeDatabase(await writeMessages());

const expected: Record<string, unknown> = {};
for (const [format, read] of Object.entries(READERS)) expected[format] = await read(folder);
await writeFile(join(folder, 'expected.json'), `${JSON.stringify(expected, null, 1)}\n`);

/** A few entries, which between them use every key. */
function smallCatalog(all: Catalog): Catalog {
  const paths = [
    'web/other',
    'network/dns',
    'calls/zoom',
    'calls/whatsapp',
    'chat/whatsapp',
    'video-streaming/youtube',
  ];
  const applications = all.applications.filter(({ service, id }) => paths.includes(`${service}/${id}`));
  const services = all.services.filter(({ id }) => id === 'lock' || applications.some(({ service }) => service === id));
  return { ...all, services, applications };
}

/** Tiny, and its answers still depend on every column of the matrices. */
function untrainedModels(representation: RepresentationName, threshold = 0): ModelSet {
  const model = (side: number, labels: string[]): Model => {
    const input = { shape: SHAPE_MATRICES[LATEST_FORMAT], bytes: byteMatrices }[representation].inputShape(side);
    const count = weightShapes({ input, layers: LAYERS, outputs: 2 }).reduce(
      (sum, shape) => sum + elementCount(shape),
      0,
    );
    const weights = Float32Array.from({ length: count }, (_, index) => 0.02 + 0.3 * Math.sin(index * index));
    const prototypes = [Float32Array.of(1, 0, 0), Float32Array.of(0, 1, 0)];
    return {
      format: LATEST_FORMAT,
      side,
      layers: LAYERS,
      labels,
      calibration: { slope: 1, intercept: 0 },
      threshold,
      weights,
      prototypes,
    };
  };
  const applications = new Map([['calls', model(APPLICATION_SIDE, ['zoom', 'whatsapp'])]]);
  return { representation, service: model(SERVICE_SIDE, ['web', 'calls']), applications };
}

async function writeMessages(): Promise<FlowBatch[]> {
  const options = { rules: new RuleSet(catalog), measureQuality: true, firstPackets: 1, sampleShare: 1 };
  const all: FlowReport[] = [];
  await new CaptureFlows(options).read(
    await fileSource(join(ROOT, 'examples/home.pcap')),
    (some) => void all.push(...some),
  );
  const chosen = all.sort((a, b) => b.bytesDown - a.bytesDown).slice(0, REPORTS);
  const writer = new ReportWriter({ probe: PROBE, sealingKey: createPublicKey(ADDRESS_KEY), sendsPackets: true });
  const sent = writer.write(chosen, bootState('fixture'));

  const { messages, reports, ...source } = readReports(sent, PROBES);
  const classifier = new Classifier(await loadBackend('wasm'), 'shape', untrainedModels('shape').service);
  const batches = new ServiceStage(classifier, catalog).label(reports).map((flow, position) => ({
    ...source,
    service: flow.service,
    flows: [{ ...flow, message: messages[position], position }],
  }));
  for (const { topic, value } of [sent, ...writeLabelled(LABELLED_TOPIC, batches, CLUSTER_KEY)]) {
    await writeFile(join(folder, `${topic}.bin`), value);
  }
  await mkdir(join(folder, 'probe'));
  const [first] = chosen;
  const parcel = { value: writer.write([first], bootState('fixture')).value, reports: 1 };
  await (
    await Spool.open(join(folder, 'probe'))
  ).append([{ ...parcel, trafficBytes: first.bytesUp + first.bytesDown }]);
  return batches;
}

/** The catalog's and the trainer's tables, and a probe's copy of the former. Usage has its own in test/postgres. */
async function writeDatabase(batches: FlowBatch[]): Promise<void> {
  const postgres = await startPostgres();
  const database = await openPostgres(postgres.url);
  const running = await startCatalog(database, {
    catalog: () => Promise.resolve(catalog),
    models: () => Promise.resolve(untrainedModels('shape')),
  });
  const { api } = running;
  await api.calls(CatalogServiceService).createService({ service: Service.create({ id: 'ours' }), restore: false });
  const publicKey = createPublicKey(PROBE.key).export({ type: 'spki', format: 'pem' }).toString();
  await api.calls(ProbeServiceService).addProbe({ probe: { id: PROBE.id, scope: 'town', publicKey }, replace: false });
  const registry = new ModelClient(api);
  const { version } = await registry.promote((await registry.upload(untrainedModels('shape', 0.5))).version);
  const feed = await CatalogFeed.connect(api, { cacheDirectory: join(folder, 'probe/catalog') });
  await feed.loadModels(version, 'service');
  await feed.close();
  await running.stop();

  const store = new Store(database);
  await store.open();
  for (const { scope, service, flows } of batches.slice(0, 2)) {
    const { start, end, bytesUp, bytesDown } = flows[0].report;
    const label = { service: service?.id ?? null, application: flows[0].application };
    const kept = { id: idOf(flows[0].report), scope, subscriber: scope, ...label, start, end, bytesUp, bytesDown };
    await store.saveFlows([kept.id], () => ({ ...kept, keptAt: Date.now(), windows: packWindows(flows[0]) }));
  }
  await database.close();
  const dump = await postgres.run('pg_dump', '--no-owner', '--inserts', postgres.url);
  await writeFile(join(folder, 'database.sql'), dump.replace(/^(--|\\).*\n|^\n/gm, ''));
  await postgres.stop();
}
