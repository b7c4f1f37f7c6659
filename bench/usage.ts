// How fast usage is stored, and how fast a month of it is queried, on a PostgreSQL with its default settings.
// The one argument is the number of stored rows for each subscriber and day.
import { type Database, openPostgres } from '@flowsieve/database';
import { textTable } from '@flowsieve/export';
import { Random } from '@flowsieve/training';
import { UsageStore } from '@flowsieve/usage';
import { at, batch, flow, query, service, STORE_OPTIONS } from '@flowsieve/usage/testing';
import { startPostgres } from '../test/servers/postgres.ts';

const SUBSCRIBERS = 10_000;
const ROWS_PER_DAY = Number(process.argv[2] ?? 3);
const APPLICATIONS = 40;
const APPLICATIONS_PER_SERVICE = 4;
const FLOWS = 1_000_000;
const FLOWS_PER_BATCH = 1000;
/** What half a second brings at 50,000 flows/s. */
const BATCHES_PER_CALL = 25;
const QUALITY = [9, 9, 3e5, 5e4, 9, 9, 3e5, 5e4, 500, 900, 0, 3, 0, 0, 0, 0, 0, 0, 1e5, 1e6, 1e7, 1e7];
const OPTIONS = { ...STORE_OPTIONS, billingTimeZone: 'Europe/Berlin' };
const SERVICES = Array.from({ length: APPLICATIONS / APPLICATIONS_PER_SERVICE }, (_, index) =>
  service(`service-${index}`),
);
const random = new Random(1);

/** Every home uses every application, which is the worst case for summing. One flow in ten has its quality judged. */
function randomBatch(number: number): ReturnType<typeof batch> {
  const flows = Array.from({ length: FLOWS_PER_BATCH }, (_, index) => {
    const application = random.below(APPLICATIONS);
    const basis = application % APPLICATIONS_PER_SERVICE === 0 ? 'model' : 'dns';
    const report = { subscriber: `isp/home-${random.below(SUBSCRIBERS)}`, countedFrom: at('2025-05-01T12:00Z') };
    return flow(
      { ...report, quality: index % 10 === 0 ? QUALITY : undefined },
      {
        service: SERVICES[Math.floor(application / APPLICATIONS_PER_SERVICE)],
        application: `application-${application}`,
        basis,
      },
    );
  });
  return batch(flows, number * FLOWS_PER_BATCH);
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function foldAll(store: UsageStore): Promise<void> {
  while (await store.keepUp());
}

async function measureIngestion(store: UsageStore): Promise<void> {
  let storing = 0;
  for (let number = 0; number < FLOWS / FLOWS_PER_BATCH;) {
    const batches = Array.from({ length: BATCHES_PER_CALL }, () => randomBatch(number++));
    storing += await seconds(() => store.ingest(batches));
  }
  const folding = await seconds(() => foldAll(store));
  const rate = (time: number): string => Math.round(FLOWS / time).toLocaleString('en');
  console.log(`${rate(storing)} flows/s stored, ${rate(storing + folding)} with folding in turn on the same core`);
}

/** Through the journal, so that the rollups are made as in service. */
async function fillMarch(database: Database, store: UsageStore): Promise<void> {
  await database.execute(`
    insert into usage_journal
    select 'isp/home-' || home, '2025-02-28T23:00Z'::timestamptz + make_interval(days => day, hours => hash % 24),
      'service-' || label / ${APPLICATIONS_PER_SERVICE}, 'application-' || label,
      case label % ${APPLICATIONS_PER_SERVICE} when 0 then 1 else 3 end, hash % 100000, hash % 10000000, hash % 10000, 3
    from generate_series(0, 30) as day, generate_series(0, ${SUBSCRIBERS - 1}) as home,
      generate_series(1, ${ROWS_PER_DAY}) as draw,
      lateral (select hashint4((day * ${SUBSCRIBERS} + home) * 1000 + draw) & 2147483647 as hash) as hashed,
      lateral (select hash / 24 % ${APPLICATIONS} as label) as labelled
    order by day`);
  await foldAll(store);
  await database.execute('vacuum analyze');
}

async function measureQueries(store: UsageStore): Promise<void> {
  const march = (...groupBy: string[]): ReturnType<typeof query> => query(groupBy, '2025-03', '2025-04');
  const requests = {
    'by subscriber': march('subscriber'),
    'by subscriber, from the 3rd, 06:00': query(['subscriber'], '2025-03-03T06:00', '2025-04-03T06:00'),
    'by subscriber, in another zone': query(['subscriber'], '2025-03', '2025-04', 'America/New_York'),
    'by application': march('application'),
    'by day and service': march('day', 'service'),
    'top 100 subscribers of a service': { ...march('subscriber'), services: ['service-1'], limit: 100 },
    'by subscriber and service': march('subscriber', 'service'),
  };
  const table = [['A month', 'Rows', 'Seconds, median of 3']];
  const measure = async (name: string, ask: () => Promise<unknown[]>): Promise<void> => {
    let rows = 0;
    const times = [];
    for (let run = 0; run < 3; run++) times.push(await seconds(async () => (rows = (await ask()).length)));
    table.push([name, String(rows), times.sort((one, other) => one - other)[1].toFixed(3)]);
  };
  for (const [name, request] of Object.entries(requests))
    await measure(name, async () => (await store.usage(request)).rows);
  await measure(
    'one statement',
    async () => (await store.statement({ ...march(), subscriber: 'isp/home-7' })).applications,
  );
  console.log(textTable(table, 'l'));
}

const server = await startPostgres();
const database = await openPostgres(server.url);
try {
  const store = await UsageStore.open(database, OPTIONS);
  await measureIngestion(store);
  await fillMarch(database, store);
  await measureQueries(store);
} finally {
  await database.close();
  await server.stop();
}
