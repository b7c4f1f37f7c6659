// How long each gRPC call takes, on real Kafka and PostgreSQL: in a new cluster, and with a large catalog and sample.
import { generateKeyPairSync } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { formatCatalog } from '@flowsieve/catalog/write';
import { textTable } from '@flowsieve/export';
import { encodeModelSet, readModelSet } from '@flowsieve/models';
import { Application, CatalogServiceService, Rule, Service } from '@flowsieve/proto/catalog';
import { ModelServiceService } from '@flowsieve/proto/models';
import { ProbeServiceService } from '@flowsieve/proto/probes';
import { TrainerServiceService } from '@flowsieve/proto/trainer';
import { UsageServiceService } from '@flowsieve/proto/usage';
import { VerdictServiceService } from '@flowsieve/proto/verdicts';
import { LABELLED_TOPIC } from '@flowsieve/reports';
import { RpcClient } from '@flowsieve/rpc';
import { Cluster } from '../test/servers/cluster.ts';
import { startKafka } from '../test/servers/kafka.ts';
import { startPostgres } from '../test/servers/postgres.ts';
import { sampleReports } from '../test/servers/sample-reports.ts';
import { SteadyLoad } from '../test/servers/steady-load.ts';
import { catalog as builtIn } from './labelled-flows.ts';

const { values } = parseArgs({
  options: { applications: { type: 'string', default: '9000' }, homes: { type: 'string', default: '2000' } },
});
const SMALL_HOMES = 20;
const ROUNDS = 5;
const PAGE = { pageSize: 0, pageToken: '' };
const publicKey = generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' }).toString();
const shipped = await readModelSet(fileURLToPath(new URL('../models/default', import.meta.url)));

/** For each call, its milliseconds in each cluster size. */
const timings = new Map<string, number[][]>();
let size = 0;

const [kafka, postgres] = await Promise.all([startKafka(), startPostgres()]);
const cluster = await new Cluster(kafka.broker, postgres.url, ['mirror']).start();
const clients: RpcClient[] = [];
const clientOf = ({ address }: { address: string }): RpcClient => clients[clients.push(new RpcClient({ address })) - 1];
try {
  const [classifier, trainer] = await Promise.all([
    cluster.serviceClassifier().start(),
    cluster.trainer(postgres.url, '--train-check-seconds=86400').start(),
    cluster.applicationClassifier('--every-service').start(),
  ]);
  const [catalogApi, exporterApi, classifierApi, trainerApi] = [
    cluster.catalog,
    cluster.exporter,
    classifier,
    trainer,
  ].map(clientOf);
  const load = new SteadyLoad(cluster, 'mirror', await sampleReports(false, 1));
  for (const homes of [SMALL_HOMES, Number(values.homes)]) {
    while (load.homes < homes) await load.sendHome();
    await cluster.drained();
    await cluster.consumed('flowsieve.trainer', LABELLED_TOPIC);
    await timeTrainer(trainerApi, catalogApi);
    if (size > 0) await enlargeCatalog(catalogApi);
    for (let round = 0; round < ROUNDS; round++) {
      await timeCatalog(catalogApi, `added-${size}-${round}`);
      await timeRegistries(catalogApi, size * ROUNDS + round);
      await timeUsage(exporterApi, `mirror/home-${size * ROUNDS + round}`);
      await timeVerdicts(classifierApi, load);
    }
    size++;
  }
  printTimings();
} finally {
  for (const client of clients) client.close();
  await Promise.all([cluster.stop(), kafka.stop(), postgres.stop()]);
}

async function timed<Result>(name: string, call: () => Promise<Result>): Promise<Result> {
  const began = performance.now();
  const result = await call();
  const sizes = timings.get(name) ?? [[], []];
  sizes[size].push(performance.now() - began);
  timings.set(name, sizes);
  return result;
}

async function lastOf<Response>(stream: AsyncIterable<Response>, most: number = Infinity): Promise<Response> {
  const responses: Response[] = [];
  for await (const response of stream) if (responses.push(response) === most) break;
  return responses[responses.length - 1];
}

async function enlargeCatalog(api: RpcClient): Promise<void> {
  const blank = { ...builtIn.applications[0], service: 'web', endpoints: [], protocols: [], mediaOf: [] };
  const added = Array.from({ length: Number(values.applications) }, (_, index) => ({
    ...blank,
    id: `site-${index}`,
    domains: ['com', 'net', 'org'].map((top) => `site-${index}.example.${top}`),
  }));
  const file = formatCatalog({ ...builtIn, applications: [...builtIn.applications, ...added] });
  await api.calls(CatalogServiceService).importCatalog({ file, restore: false, dryRun: false });
}

async function timeCatalog(api: RpcClient, id: string): Promise<void> {
  const calls = api.calls(CatalogServiceService);
  const application = Application.create({ id: `${id}/app` });
  await timed('createService', () => calls.createService({ service: Service.create({ id }), restore: false }));
  await timed('getService', () => calls.getService({ id }));
  await timed('updateService', () => calls.updateService({ service: Service.create({ id, dscp: 'AF21' }) }));
  await timed('listServices', () => calls.listServices(PAGE));
  await timed('createApplication', () => calls.createApplication({ application, restore: false }));
  await timed('getApplication', () => calls.getApplication({ id: application.id }));
  await timed('updateApplication', () =>
    calls.updateApplication({ application: { ...application, name: 'An app' }, clear: [] }),
  );
  await timed('listApplications', () => calls.listApplications({ ...PAGE, service: '' }));
  const wanted = Rule.create({ application: application.id, domain: `${id}.example` });
  const { rule = wanted } = await timed('createRule', () => calls.createRule({ rule: wanted }));
  await timed('getRule', () => calls.getRule({ id: rule.id }));
  const { rule: changed = rule } = await timed('updateRule', () =>
    calls.updateRule({ rule: { ...rule, domain: `${id}.test` } }),
  );
  await timed('listRules', () => calls.listRules({ ...PAGE, application: '' }));
  await timed('deleteRule', () => calls.deleteRule({ id: changed.id, etag: '' }));
  await timed('deleteApplication', () => calls.deleteApplication({ id: application.id, etag: '' }));
  await timed('deleteService', () => calls.deleteService({ id, etag: '', force: false }));
  const { file } = await timed('exportCatalog', () => calls.exportCatalog({ revision: 0 }));
  await timed('importCatalog', () => calls.importCatalog({ file, restore: false, dryRun: false }));
  await timed('watchCatalog', () => lastOf(calls.watchCatalog({ changesOnly: false }), 1));
}

async function timeRegistries(api: RpcClient, round: number): Promise<void> {
  const models = api.calls(ModelServiceService);
  const encoded = encodeModelSet({ ...shipped, service: { ...shipped.service, threshold: 0.5 + round / 100 } });
  const uploaded = await timed('uploadModels', () => models.uploadModels({ ...encoded, note: '' }));
  await timed('promoteModels', () => models.promoteModels({ version: uploaded.models?.version ?? 0 }));
  await timed('downloadModels', () => models.downloadModels({ version: 0 }));
  await timed('listModels', () => models.listModels({}));
  await timed('rollBackModels', () => models.rollBackModels({}));
  const probes = api.calls(ProbeServiceService);
  const probe = { id: `probe-${round}`, scope: 'town', publicKey };
  await timed('addProbe', () => probes.addProbe({ probe, replace: false }));
  await timed('listProbes', () => probes.listProbes(PAGE));
  await timed('removeProbe', () => probes.removeProbe({ id: probe.id }));
}

async function timeUsage(api: RpcClient, subscriber: string): Promise<void> {
  const calls = api.calls(UsageServiceService);
  const all = { subscriber: '', services: [], limit: 0 };
  await timed('queryUsage', () => lastOf(calls.queryUsage({ ...all, groupBy: ['subscriber'] })));
  await timed('getStatement', () => calls.getStatement({ subscriber }));
  await timed('queryQuality', () => calls.queryQuality({ ...all, poorOnly: false }));
  await timed('queryLoss', () => calls.queryLoss(all));
  await timed('setOptOut', () => calls.setOptOut({ subscriber, optedOut: true }));
  await timed('listOptOuts', () => calls.listOptOuts({ knownEtag: '' }));
  await timed('eraseSubscriber', () => calls.eraseSubscriber({ subscriber, wholeScope: false }));
}

async function timeVerdicts(api: RpcClient, load: SteadyLoad): Promise<void> {
  const calls = api.calls(VerdictServiceService);
  await timed('getClassifier', () => calls.getClassifier({}));
  load.start(20);
  await timed('watchVerdicts', () => lastOf(calls.watchVerdicts({ subscribers: [], services: [] }), 1));
  await load.stop();
}

/** These take long, and run once. */
async function timeTrainer(api: RpcClient, catalogApi: RpcClient): Promise<void> {
  const calls = api.calls(TrainerServiceService);
  await timed('getTrainer', () => calls.getTrainer({}));
  const { run } = await timed('train', () => lastOf(calls.train({})));
  console.error(`The run was ${run?.outcome ?? ''}: ${run?.reason ?? ''}`);
  const { groups } = await timed('listGroups', () => lastOf(calls.listGroups({})));
  const application = Application.create({ id: `web/found-${size}` });
  await catalogApi.calls(CatalogServiceService).createApplication({ application, restore: false });
  const group = groups?.groups.at(0)?.id ?? '';
  await timed('acceptGroup', () => calls.acceptGroup({ group, application: application.id, dryRun: true }));
}

function printTimings(): void {
  const services = [
    CatalogServiceService,
    ModelServiceService,
    ProbeServiceService,
    UsageServiceService,
    VerdictServiceService,
    TrainerServiceService,
  ];
  const median = (times: number[]): string => times.sort((a, b) => a - b)[times.length >> 1].toFixed(1);
  const rows = services
    .flatMap(Object.keys)
    .map((name) => [name, ...(timings.get(name)?.map(median) ?? ['not timed'])]);
  console.log(`Large: ${values.applications} more applications, and the usage and flows of ${values.homes} homes.\n`);
  console.log(textTable([['CALL', 'SMALL, MS', 'LARGE, MS'], ...rows], 'l'));
}
