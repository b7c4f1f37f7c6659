import { readdirSync, readFileSync } from 'node:fs';
import { retry } from '@flowsieve/bus';
import { openPostgres } from '@flowsieve/database';
import { UsageStore } from '@flowsieve/usage';
import { batch, flow, query, STORE_OPTIONS } from '@flowsieve/usage/testing';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';

const FIXTURES = new URL('fixtures/', import.meta.url);
const PROBES = ['a', 'b', 'c', 'd'];
const REPORTS = 3000;
let server: PostgresServer;

beforeAll(async () => {
  server = await startPostgres();
});
afterAll(() => server.stop());

async function replica(url: string, options = STORE_OPTIONS) {
  const database = await openPostgres(url);
  onTestFinished(() => database.close());
  return UsageStore.open(database, options);
}

/** All reports of all probes, in an order and a batching of its own. Report n counts n bytes. */
function* deliveries(size: number, stride: number) {
  const probes = size % 2 === 0 ? PROBES : PROBES.toReversed();
  for (let first = 0; first < REPORTS; first += size) {
    const sequences = Array.from({ length: size }, (_, index) => ((first + index) * stride) % REPORTS);
    const flows = sequences.map((number) =>
      flow({ sequence: number, bytesDown: number, subscriber: `isp/home-${number % 50}` }),
    );
    yield probes.map((probe) => batch(flows, 0, { probe }));
  }
}

async function threeReplicas() {
  const url = await server.createDatabase();
  const stores = await Promise.all([replica(url), replica(url), replica(url)]);
  return stores.map((store, index) => ({ store, deliveries: deliveries([100, 125, 60][index], [1, 7, 2999][index]) }));
}

const bytesOf = async (store: UsageStore, ...groupBy: string[]) =>
  (await store.usage(query(groupBy))).rows.reduce((sum, { proved }) => sum + (proved?.down ?? 0), 0);

it('counts once with three replicas that all get everything, through a crash of the server', async () => {
  const replicas = await threeReplicas();
  const failures: Error[] = [];
  const persist = (attempt: () => Promise<unknown>) =>
    retry(attempt, AbortSignal.timeout(60_000), (error) => failures.push(error));
  let calls = 0;
  let outage: Promise<void> | undefined;
  await Promise.all(
    replicas.map(async ({ store, deliveries }) => {
      for (const batches of deliveries) {
        if (++calls === 20) outage = server.crash().then(() => server.resume());
        if (calls === 90) await outage;
        await persist(() => store.ingest(batches));
        await persist(() => store.keepUp());
      }
    }),
  );
  // A deadlock or a conflict would show here, although the retry hides it from the sums.
  expect(new Set(failures.map((error) => (error as { code?: string }).code))).toEqual(new Set(['unavailable']));
  const [{ store }] = replicas;
  for (const groupBy of [[], ['subscriber'], ['subscriber', 'service'], ['subscriber', 'hour']]) {
    expect(await bytesOf(store, ...groupBy)).toBe((PROBES.length * REPORTS * (REPORTS - 1)) / 2);
  }
  expect((await store.loss({ subscriber: '' })).losses).toEqual([]);
});

it('leaves nothing of a subscriber who is erased while other replicas store and fold', async () => {
  const replicas = await threeReplicas();
  let calls = 0;
  await Promise.all(
    replicas.map(async ({ store, deliveries }) => {
      for (const batches of deliveries) {
        await store.ingest(batches);
        await (++calls === 15 ? store.erase({ subscriber: 'isp/home-7', wholeScope: false }) : store.keepUp());
      }
    }),
  );
  const kept = Array.from({ length: REPORTS }, (_, number) => (number % 50 === 7 ? 0 : number));
  for (const groupBy of [[], ['subscriber'], ['subscriber', 'service'], ['subscriber', 'hour']]) {
    expect(await bytesOf(replicas[0].store, ...groupBy)).toBe(PROBES.length * kept.reduce((sum, bytes) => sum + bytes));
  }
});

it.each(readdirSync(FIXTURES).filter((name) => name.startsWith('usage-')))(
  'opens %s, and goes on from it',
  async (name) => {
    const url = await server.createDatabase();
    const database = await openPostgres(url);
    await database.execute(readFileSync(new URL(name, FIXTURES), 'utf8'));
    await database.close();

    const store = await replica(url, { ...STORE_OPTIONS, billingTimeZone: 'Europe/Berlin' });
    const tally = await store.ingest([
      batch([flow(), flow(), flow(), flow({ subscriber: 'isp/out' })]),
      batch([flow()], 4),
    ]);
    expect(tally.reports).toMatchObject({ duplicate: 3, stored: 1, withheld: 1 });
    await store.keepUp();
    expect(await store.statement({ ...query([], '2025-03', '2025-04'), subscriber: 'isp/ann' })).toMatchObject({
      applications: [
        { service: 'calls', application: 'zoom', proved: { up: 300, down: 3000 }, estimated: { down: 1000 } },
      ],
      losses: [{ probe: 'mirror', droppedPackets: 9 }],
    });
    expect(await bytesOf(store, 'subscriber')).toBe(await bytesOf(store, 'subscriber', 'hour'));
    const { rows } = await store.quality({ subscriber: '', services: [], poorOnly: true, limit: 0 });
    expect(rows).toMatchObject([{ subscriber: 'isp/ann', side: 'home', cause: 'loss', poorHomeSeconds: 59 }]);
  },
);
