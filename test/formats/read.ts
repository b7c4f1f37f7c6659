import { cp, mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Message } from '@flowsieve/bus';
import { readCatalog } from '@flowsieve/catalog/file';
import { CatalogFeed, ModelClient } from '@flowsieve/catalog-client';
import { openEmbedded } from '@flowsieve/database';
import { Classifier, loadBackend, readModelSet, REPRESENTATION_NAMES } from '@flowsieve/models';
import { Spool } from '@flowsieve/probe';
import { LABELLED_TOPIC, readLabelled, readReports, REPORTS_TOPIC, Unsealer } from '@flowsieve/reports';
import { RpcClient } from '@flowsieve/rpc';
import { reportOf } from '../../services/trainer/src/sample/kept-flow.ts';
import { Store } from '../../services/trainer/src/store.ts';
import { startCatalog } from '../servers/catalog.ts';
import { freePort } from '../servers/free-port.ts';
import { ADDRESS_KEY, CLUSTER_KEY, PROBES } from './keys.ts';

/** What this build finds in each format of one folder of fixtures. The folder keeps what its own build found. */
export const READERS: Record<string, (folder: string) => Promise<unknown>> = {
  'catalog file': (folder) => readCatalog(join(folder, 'catalog.yaml')),

  async 'model sets'(folder) {
    const { reports } = readReports(await messageOf(folder, REPORTS_TOPIC), PROBES);
    const backend = await loadBackend('wasm');
    const answers = [];
    for (const name of REPRESENTATION_NAMES) {
      const { representation, service, applications } = await readModelSet(join(folder, name));
      for (const model of [service, ...applications.values()]) {
        const predictions = new Classifier(backend, representation, model).predict(reports);
        answers.push(predictions.map((each) => each && { label: each.label, confidence: each.confidence }));
      }
    }
    return answers;
  },

  async "probe's message"(folder) {
    const { probe, scope, origin, reports } = readReports(await messageOf(folder, REPORTS_TOPIC), PROBES);
    return { probe, scope, boot: origin.boot, sequences: reports.map(({ sequence }) => sequence) };
  },

  async 'labelled message'(folder) {
    const batches = readLabelled(await messageOf(folder, LABELLED_TOPIC), CLUSTER_KEY, new Unsealer(ADDRESS_KEY));
    return batches
      .flatMap(({ flows }) => flows)
      .map(({ report, service, application, basis }) => {
        const { subscriber, kind, client, server, serverPort, start, end, bytesUp, bytesDown, quality } = report;
        const counts = { start, end, bytesUp, bytesDown, quality };
        return { subscriber, kind, client, server, serverPort, ...counts, service, application, basis };
      });
  },

  async outbox(folder) {
    const { parcels, damagedBytes } = await (await Spool.open(join(folder, 'probe'))).readOldest();
    const read = parcels.map(({ value }) => readReports({ topic: REPORTS_TOPIC, value }, PROBES).reports.length);
    return { damagedBytes, read, counted: parcels.map(({ reports, trafficBytes }) => [reports, trafficBytes]) };
  },

  async "probe's copy of the catalog"(folder) {
    const cacheDirectory = await mkdtemp(join(tmpdir(), 'flowsieve-test-'));
    await cp(join(folder, 'probe/catalog'), cacheDirectory, { recursive: true });
    const away = new RpcClient({ address: `127.0.0.1:${await freePort()}` });
    const found = await readFeed(await CatalogFeed.connect(away, { cacheDirectory }));
    away.close();
    await rm(cacheDirectory, { recursive: true });
    return found;
  },

  async database(folder) {
    const database = await openEmbedded(undefined);
    await database.execute(await readFile(join(folder, 'database.sql'), 'utf8'));
    await database.execute('set search_path = public');
    const catalog = await startCatalog(database);
    const feed = await readFeed(await CatalogFeed.connect(catalog.api));
    const earlier = await new ModelClient(catalog.api).rollBack();
    await catalog.stop();
    const { flows } = await new Store(database).open();
    // Another major version of the engine cannot open the folder that `up` has left.
    const [{ engine }] = await database.query("select current_setting('server_version_num')::int / 10000 as engine");
    await database.close();
    const sample = flows.map((flow) => [flow.service, flow.bytesDown, reportOf(flow).windows.length]);
    return { engine, ...feed, earlierVersion: earlier.version, sample };
  },
};

async function messageOf(folder: string, topic: string): Promise<Message> {
  return { topic, value: await readFile(join(folder, `${topic}.bin`)) };
}

async function readFeed(feed: CatalogFeed): Promise<object> {
  const { revision, catalog, modelVersion, probes } = feed.current;
  const { service } = await feed.loadModels(modelVersion, 'service');
  await feed.close();
  const services = catalog.services.map(({ id }) => id);
  return { revision, services, modelVersion, threshold: service.threshold, probes: [...probes.keys()] };
}
