import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { parseCatalog } from '@flowsieve/catalog/file';
import { CatalogFeed, ModelClient } from '@flowsieve/catalog-client';
import { type Database, openEmbedded, openPostgres } from '@flowsieve/database';
import { encodeModelSet, type ModelSet } from '@flowsieve/models';
import { Application, CatalogServiceService, Change_Kind, Rule, Service } from '@flowsieve/proto/catalog';
import { ModelServiceService } from '@flowsieve/proto/models';
import { ProbeServiceService } from '@flowsieve/proto/probes';
import type { Calls } from '@flowsieve/rpc';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { scratchFolder } from '../cli.ts';
import { BUILT_IN, type RunningCatalog, startCatalog } from '../servers/catalog.ts';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';

const PATIENCE = { timeout: 60_000 };
const FILE = `
version: 1
services:
  web: { class: general, dscp: DF, needs: { delayMs: 400, jitterMs: 150, lossPercent: 2 } }
applications:
  web/news: { name: News, domains: [news.example] }
`;
const { service: model } = await BUILT_IN.models();
const modelsWith = (threshold: number): ModelSet => ({
  representation: 'shape',
  service: { ...model, threshold },
  applications: new Map([['web', model]]),
});
const release = (file: string, threshold: number) => ({
  catalog: () => Promise.resolve(parseCatalog(file)),
  models: () => Promise.resolve(modelsWith(threshold)),
});
const IMPORT = { restore: false, dryRun: false };

let postgres: PostgresServer;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

describe.each([
  ['PostgreSQL', async () => openPostgres(await postgres.createDatabase())],
  ['PGlite', () => openEmbedded(undefined)],
])('two replicas on %s', (_, open) => {
  let database: Database;
  let replicas: RunningCatalog[];
  let first: Calls<CatalogServiceService>;
  let second: Calls<CatalogServiceService>;
  const addService = (id: string, restore = false) => first.createService({ service: Service.create({ id }), restore });
  const addApplication = (fields: Partial<Application>) =>
    first.createApplication({ application: Application.create(fields), restore: false });

  beforeAll(async () => {
    database = await open();
    replicas = await Promise.all([0, 1].map(() => startCatalog(database, release(FILE, 0.5))));
    [first, second] = replicas.map(({ api }) => api.calls(CatalogServiceService));
  });
  afterAll(async () => {
    for (const replica of replicas) await replica.stop();
    await database.close();
  });

  it('seed it once', async () => {
    const { file, revision } = await second.exportCatalog({ revision: 0 });
    expect([parseCatalog(file), revision]).toEqual([parseCatalog(FILE), 1]);
  });

  it('create, read, update and delete, and never reuse an id', async () => {
    await addService('Learning');
    await addApplication({ id: 'learning/campus', domains: ['Campus.example'] });
    const { rule } = await second.createRule({
      rule: Rule.create({ application: 'learning/campus', domain: 'b.example' }),
    });
    await first.updateRule({ rule: Rule.create({ id: rule?.id, domain: 'c.example' }) });
    await second.updateApplication({
      application: Application.create({ id: 'learning/campus', name: 'Campus' }),
      clear: [],
    });
    expect((await first.getApplication({ id: 'learning/campus' })).application).toMatchObject({
      name: 'Campus',
      domains: ['campus.example', 'c.example'],
    });
    await expect(addApplication({ id: 'web/copy', domains: ['c.example'] })).rejects.toThrow('is already under');
    await expect(addService('learning')).rejects.toMatchObject({ code: 'exists' });
    const removal = { id: 'learning', etag: '', force: false };
    await expect(first.deleteService(removal)).rejects.toMatchObject({ code: 'precondition' });
    await first.deleteService({ ...removal, force: true });
    await expect(second.getRule({ id: 'domain:c.example' })).rejects.toMatchObject({ code: 'not-found' });
    await expect(addService('learning')).rejects.toThrow('an id is never reused');
    await addService('learning', true);
  });

  it('let one of several edits of the same entry win', async () => {
    const { service } = await addService('contested');
    const outcomes = await Promise.allSettled(
      ['CS1', 'CS2', 'CS3', 'CS4'].map((dscp, index) =>
        [first, second][index % 2].updateService({
          service: Service.create({ id: 'contested', dscp, etag: service?.etag }),
        }),
      ),
    );
    const winners = outcomes.filter((outcome) => outcome.status === 'fulfilled');
    expect(winners.map(({ value }) => value.service)).toEqual([(await second.getService({ id: 'contested' })).service]);
    for (const outcome of outcomes) {
      if (outcome.status === 'rejected') expect(outcome.reason).toMatchObject({ code: 'conflict' });
    }
  });

  it('keep all of several edits of different entries, and list them in pages', async () => {
    await addService('paged');
    const ids = Array.from({ length: 10 }, (_, index) => `paged/app-${index}`);
    await Promise.all(
      ids.map((id, index) =>
        [first, second][index % 2].createApplication({ application: Application.create({ id }), restore: false }),
      ),
    );
    const pages: string[][] = [];
    for (let pageToken = ''; pages.length === 0 || pageToken;) {
      const page = await second.listApplications({ service: 'paged', pageSize: 4, pageToken });
      pages.push(page.applications.map(({ id }) => id));
      pageToken = page.nextPageToken;
    }
    expect(pages).toEqual([ids.slice(0, 4), ids.slice(4, 8), ids.slice(8)]);
  });

  it("tell a watcher of each other's changes", async () => {
    const stream = second.watchCatalog({ changesOnly: true })[Symbol.asyncIterator]();
    await second.getService({ id: 'web' });
    await stream.next();
    const { revision } = await addService('watched');
    expect((await stream.next()).value).toMatchObject({
      revision,
      changes: [{ kind: Change_Kind.KIND_CREATED, service: { id: 'watched' } }],
    });
    await stream.return?.();
  });

  it('import a whole file or nothing', async () => {
    const { file, revision } = await first.exportCatalog({ revision: 0 });
    const edited = file.replace('news.example', 'daily.example');
    expect(await second.importCatalog({ ...IMPORT, file })).toEqual({ revision, changes: [] });
    expect((await second.importCatalog({ ...IMPORT, file: edited, dryRun: true })).changes).toHaveLength(3);
    await expect(second.importCatalog({ ...IMPORT, file: edited.replace('DF', 'CS7') })).rejects.toThrow(/^line \d+/);
    const stale = second.importCatalog({ ...IMPORT, file: edited, expectedRevision: revision - 1 });
    await expect(stale).rejects.toMatchObject({ code: 'conflict' });
    const huge = second.importCatalog({ ...IMPORT, file: `${file}#${'x'.repeat(4 << 20)}` });
    await expect(huge).rejects.toMatchObject({ code: 'limit' });
    await second.importCatalog({ ...IMPORT, file: edited, expectedRevision: revision });
    expect(await first.exportCatalog({ revision: 0 })).toEqual({ file: edited, revision: revision + 1 });
    expect((await first.exportCatalog({ revision })).file).toBe(file);
  });

  it('promote and roll back models, and a feed follows', async () => {
    const registry = new ModelClient(replicas[0].api);
    const feed = await CatalogFeed.connect(replicas[1].api);
    onTestFinished(() => feed.close());
    const { version } = await registry.upload(modelsWith(0.6), 'newer');
    expect((await registry.upload(modelsWith(0.6))).version).toBe(version);
    expect((await registry.list()).promotedVersion).toBe(1);
    await expect(registry.promote(version, version)).rejects.toMatchObject({ code: 'conflict' });
    await registry.promote(version, 1);
    await expect.poll(() => feed.current.modelVersion, PATIENCE).toBe(version);
    expect(await feed.loadModels(version, 'service')).toMatchObject({ service: { threshold: 0.6 } });
    expect([...(await feed.loadModels(version, { application: 'web' })).applications.keys()]).toEqual(['web']);
    expect((await feed.loadModels(version, { application: 'vpn' })).applications.size).toBe(0);
    await registry.rollBack();
    await expect.poll(() => feed.current.modelVersion, PATIENCE).toBe(1);
    await expect(registry.rollBack()).rejects.toMatchObject({ code: 'precondition' });
  });

  it('refuse damaged and diverged models', async () => {
    const { manifest, weights } = encodeModelSet(modelsWith(0.7));
    weights[100] ^= 1;
    const upload = replicas[0].api.calls(ModelServiceService).uploadModels({ manifest, weights, note: '' });
    await expect(upload).rejects.toMatchObject({ code: 'bad-input' });
    const diverged = { ...modelsWith(0.7), service: { ...model, weights: model.weights.with(0, NaN) } };
    await expect(new ModelClient(replicas[0].api).upload(diverged)).rejects.toMatchObject({ code: 'bad-input' });
  });

  it('register, rekey and remove probes, and a feed follows', async () => {
    const probes = replicas[0].api.calls(ProbeServiceService);
    const feed = await CatalogFeed.connect(replicas[1].api);
    onTestFinished(() => feed.close());
    const [old, fresh] = [0, 1].map(() => generateKeyPairSync('ed25519').publicKey);
    const add = (key: typeof old, replace: boolean, id = 'gateway') =>
      probes.addProbe({
        probe: { id, scope: '', publicKey: key.export({ type: 'spki', format: 'pem' }).toString() },
        replace,
      });
    await add(old, false);
    await expect(add(fresh, false)).rejects.toMatchObject({ code: 'exists' });
    await expect(add(fresh, false, 'gateway/other')).rejects.toMatchObject({ code: 'bad-input' });
    await add(fresh, true);
    await expect.poll(() => feed.current.probes.get('gateway')?.publicKey.equals(fresh), PATIENCE).toBe(true);
    await probes.removeProbe({ id: 'gateway' });
    await expect.poll(() => feed.current.probes.size, PATIENCE).toBe(0);
  });
});

it("takes a new release's catalog and models, unless the operator has changed them", async () => {
  const database = await openPostgres(await postgres.createDatabase());
  onTestFinished(() => database.close());
  const runRelease = async (domain: string, threshold: number, isEdited = false) => {
    const running = await startCatalog(database, release(FILE.replace('news.example', domain), threshold));
    const calls = running.api.calls(CatalogServiceService);
    if (isEdited) await calls.createService({ service: Service.create({ id: 'ours' }), restore: false });
    const { application } = await calls.getApplication({ id: 'web/news' });
    const { models } = await new ModelClient(running.api).download();
    await running.stop();
    return [application?.domains[0], models.service.threshold];
  };
  expect(await runRelease('one.example', 0.1)).toEqual(['one.example', 0.1]);
  expect(await runRelease('two.example', 0.2, true)).toEqual(['two.example', 0.2]);
  expect(await runRelease('three.example', 0.3)).toEqual(['two.example', 0.3]);
});

it("keeps a file's catalog through a start without it, and a revoked probe out through one with it", async () => {
  const database = await openPostgres(await postgres.createDatabase());
  onTestFinished(() => database.close());
  const key = generateKeyPairSync('ed25519').publicKey.export({ type: 'spki', format: 'pem' });
  const folder = scratchFolder({ 'ours.yaml': FILE.replace('news.example', 'ours.example'), 'probe.pem': key });
  const probes = [`gateway=${join(folder, 'probe.pem')}`];

  const first = await startCatalog(database, release(FILE, 0.5), { catalogFile: join(folder, 'ours.yaml'), probes });
  await first.api.calls(ProbeServiceService).removeProbe({ id: 'gateway' });
  await first.stop();
  const second = await startCatalog(database, release(FILE, 0.5), { probes });
  const { application } = await second.api.calls(CatalogServiceService).getApplication({ id: 'web/news' });
  const listed = await second.api.calls(ProbeServiceService).listProbes({ pageSize: 10, pageToken: '' });
  await second.stop();
  expect([application?.domains, listed.probes]).toEqual([['ours.example'], []]);
});
