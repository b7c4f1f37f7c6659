import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CatalogFeed } from '@flowsieve/catalog-client';
import { readModelSet, writeModelSet } from '@flowsieve/models';
import { RpcClient } from '@flowsieve/rpc';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { flowsieve, output, scratchFolder } from '../cli.ts';
import { grpcurl } from '../servers/grpcurl.ts';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';
import { ServiceProcess } from '../servers/service.ts';

const PATIENCE = { timeout: 60_000 };
let postgres: PostgresServer;
let catalog: ServiceProcess;
const words = (line: string) => [...line.split(' '), '--server', catalog.address];
const run = (line: string) => output(words(line));

beforeAll(async () => {
  postgres = await startPostgres();
  catalog = await new ServiceProcess('catalog', ['--database-url', postgres.url]).start();
});
afterAll(async () => {
  expect(await catalog.stop(), catalog.log).toBe(0);
  await postgres.stop();
});

it('answers grpcurl, which has only reflection to go by', async () => {
  const call = (method: string, body: object) =>
    grpcurl('-plaintext', '-d', JSON.stringify(body), catalog.address, method);
  expect(await grpcurl('-plaintext', catalog.address, 'list')).toContain('flowsieve.v1.CatalogService\n');
  expect(await call('grpc.health.v1.Health/Check', { service: 'flowsieve.v1.CatalogService' })).toContain('"SERVING"');
  expect(await call('flowsieve.v1.ModelService/ListModels', {})).toContain('"createdAt"');
  await call('flowsieve.v1.CatalogService/CreateService', { service: { id: 'by-grpcurl', dscp: 'AF31' } });
  expect(run('catalog list')).toMatch(/^by-grpcurl +general +AF31 /m);
});

it('is edited by the catalog command', () => {
  const rule = 'endpoint:192.0.2.0/24,udp,3478';
  run(`catalog add ${rule} --application calls/other`);
  expect(JSON.parse(run(`catalog show ${rule}`))).toMatchObject({ endpoint: { ports: ['3478'] } });
  const file = join(scratchFolder(), 'catalog.yaml');
  writeFileSync(file, run('catalog export'));
  run(`catalog remove ${rule}`);
  expect(run(`catalog import ${file}`)).toMatch(/^created rule endpoint:\w+ of calls\/other$/m);
  expect(flowsieve(words('catalog set calls --dscp EF --etag old')).stderr).toContain('has changed since it was read');
});

it('keeps models and probes for their commands', async () => {
  const folder = scratchFolder();
  run(`models pull --out ${folder}/old`);
  await writeModelSet(`${folder}/new`, { ...(await readModelSet(`${folder}/old`)), applications: new Map() });
  expect(run(`models push ${folder}/new --promote`)).toBe('2\n');
  run('models rollback --if-current 2');
  expect(run('models list')).toMatch(/^1 +yes /m);
  run(`probes add gateway-17 --scope north --key-out ${folder}/key.pem`);
  expect(statSync(`${folder}/key.pem`).mode & 0o777).toBe(0o600);
  expect(run('probes list')).toMatch(/^gateway-17 +north /m);
});

it('serves its last copy while PostgreSQL is away', async () => {
  await postgres.crash();
  expect(run('catalog show calls')).toContain('"AF41"');
  expect(flowsieve(words('catalog add after-outage')).stderr).toContain('PostgreSQL');
  expect((await catalog.get('/readyz')).status).toBe(200);
  await postgres.resume();
  run('catalog add after-outage');
});

it('leaves its clients their last copy, even across their own restart, and they catch up', async () => {
  const cacheDirectory = scratchFolder();
  const api = new RpcClient({ address: catalog.address });
  const running = await CatalogFeed.connect(api, { cacheDirectory });
  const { revision, modelVersion } = running.current;
  const { service } = await running.loadModels(modelVersion, 'service');
  await catalog.stop('SIGKILL');
  await expect.poll(() => running.isConnected, PATIENCE).toBe(false);
  await running.close();

  const restarted = await CatalogFeed.connect(api, { cacheDirectory });
  onTestFinished(async () => {
    await restarted.close();
    api.close();
  });
  expect(restarted.current.catalog).toEqual(running.current.catalog);
  expect((await restarted.loadModels(modelVersion, 'service')).service.labels).toEqual(service.labels);
  await catalog.start();
  run('catalog add after-restart');
  await expect.poll(() => restarted.current.revision, PATIENCE).toBe(revision + 1);
});
