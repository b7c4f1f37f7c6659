// How fast the exporter stores and answers, and what usage takes on disk, on a PostgreSQL with its default settings.
// The one argument is the number of hourly rows for each subscriber and day in the month that is queried.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Message } from '@flowsieve/bus';
import { type Database, openPostgres } from '@flowsieve/database';
import { byteSize, textTable } from '@flowsieve/export';
import { address } from '@flowsieve/flow-export/testing';
import { type QueryUsageRequest, UsageServiceService } from '@flowsieve/proto/usage';
import { RpcClient } from '@flowsieve/rpc/client';
import { Random } from '@flowsieve/training';
import { UsageStore } from '@flowsieve/usage';
import { at, batch, flow, query, service, STORE_OPTIONS } from '@flowsieve/usage/testing';
import { labelledMessages, startExporter } from '../test/servers/exporter.ts';
import { startPostgres } from '../test/servers/postgres.ts';

const SUBSCRIBERS = 10_000;
const ROWS_PER_DAY = Number(process.argv[2] ?? 3);
const APPLICATIONS = 40;
const APPLICATIONS_PER_SERVICE = 4;
/** What arrives between two foldings at 50,000 flows/s. */
const FLOWS = 1_500_000;
const MIRROR = { probes: 1, flows: FLOWS, flowsPerBatch: 1000 };
const GATEWAYS = { probes: 2000, flows: 600_000, flowsPerBatch: 4 };
/** A busy home, for sizing: in every hour of the month, this many labels, and this many services judged. */
const SIZED = { homes: 20, labels: 10, judged: 3 };
const QUALITY = [9, 9, 3e5, 5e4, 9, 9, 3e5, 5e4, 500, 900, 0, 3, 0, 0, 0, 0, 0, 0, 1e5, 1e6, 1e7, 1e7];
const WINDOWS = [{ packets: new Array<number>(20).fill(0x5_1234), isUdp: true, atOpening: true, offset: 0 }];
const ENDS = { client: address('192.168.1.2'), server: address('192.0.2.1') };
/** In a process of its own, whose CPU time is not the exporter's. */
const COLLECTOR = `require('node:dgram').createSocket('udp4').bind(0, '127.0.0.1', function () { console.log(String(this.address().port)) })`;
const billingTimeZone = 'Europe/Berlin';
const MARCH = at('2025-02-28T23:00Z');
const SERVICES = Array.from({ length: APPLICATIONS / APPLICATIONS_PER_SERVICE }, (_, index) =>
  service(`some-service-${index}`),
);
const random = new Random(1);
const postgres = await startPostgres();

interface Batches {
  flows: number;
  messages: Message[];
}

function flowOf(application: number, report: Parameters<typeof flow>[0]): ReturnType<typeof flow> {
  return flow(report, {
    service: SERVICES[application % SERVICES.length],
    application: `application-${application}`,
    basis: application % APPLICATIONS_PER_SERVICE === 0 ? 'model' : 'dns',
  });
}

/** Every home uses every application, which is the worst case for summing. A tenth are judged, and a fifth bring a matrix. */
function randomBatches({ probes, flows, flowsPerBatch }: typeof MIRROR, isTenthLate: boolean = false): Batches {
  const sequenceOf = (index: number): number => index + (isTenthLate ? Math.floor(index / 9) : 0);
  const messages = Array.from({ length: flows / flowsPerBatch }, (_, number) =>
    labelledMessages(
      Array.from({ length: flowsPerBatch }, (_, index) =>
        flowOf(random.below(APPLICATIONS), {
          ...ENDS,
          sequence: sequenceOf(Math.floor(number / probes) * flowsPerBatch + index),
          subscriber: `home-${probes > 1 ? number % probes : random.below(SUBSCRIBERS)}`,
          windows: random.chance(0.2) ? WINDOWS : [],
          quality: random.chance(0.1) ? QUALITY : undefined,
        }),
      ),
      { boot: `boot-${number % probes}` },
    ),
  );
  return { flows, messages: messages.flat() };
}

async function seconds(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

async function withStore(work: (url: string, database: Database, store: UsageStore) => Promise<void>): Promise<void> {
  const url = await postgres.createDatabase();
  const database = await openPostgres(url);
  await work(url, database, await UsageStore.open(database, { ...STORE_OPTIONS, billingTimeZone }));
  await database.close();
}

async function foldAll(store: UsageStore): Promise<void> {
  while (await store.keepUp());
}

/** From signed messages on the bus to committed rows. */
function measureIngestion(name: string, { flows: count, messages }: Batches, settings: object = {}): Promise<void> {
  return withStore(async (url, _, store) => {
    const exporter = await startExporter(url, { billingTimeZone, ...settings });
    const cpuBefore = process.cpuUsage();
    const storing = await seconds(async () => {
      await exporter.bus.produce(messages);
      while ((await exporter.lag()) > 0) await sleep(10);
    });
    const { user, system } = process.cpuUsage(cpuBefore);
    await exporter.stop();
    const [{ flows }] = (await store.usage(query())).rows;
    if (flows !== count) throw new Error(`${flows} of ${count} flows were stored`);
    const rate = (time: number): string => Math.round(count / time).toLocaleString('en');
    console.log(
      `${name}: ${rate(storing)} flows/s, with ${((user + system) / count).toFixed(1)} µs of the exporter's CPU for each`,
    );
    // PostgreSQL folds while the exporter stores, so the slower of the two sets the pace if it has a core to spare.
    if (count === FLOWS) console.log(`folding them: ${rate(await seconds(() => foldAll(store)))} flows/s`);
  });
}

/** Through the journal, so that the rollups are made as in service. Each day has unknown, estimated and proved rows. */
async function fillMarch(database: Database, store: UsageStore): Promise<void> {
  await database.execute(`
    insert into usage_journal
    select 'isp/home-' || home, to_timestamp(${MARCH / 1e6}) + make_interval(days => day, hours => hash % 24),
      case when evidence > 0 then 'some-service-' || label % ${SERVICES.length} else '' end,
      case when evidence > 0 then 'application-' || label else '' end,
      evidence, hash % 100000, hash % 10000000, hash % 10000, 3
    from generate_series(0, 30) as day, generate_series(0, ${SUBSCRIBERS - 1}) as home,
      generate_series(1, ${ROWS_PER_DAY}) as draw,
      lateral (select hashint4((day * ${SUBSCRIBERS} + home) * 1000 + draw) & 2147483647 as hash) as hashed,
      lateral (select hash / 24 % ${APPLICATIONS} as label, case draw when 1 then 0 when 2 then 1 else 3 end as evidence) as labelled
    order by day`);
  await foldAll(store);
  await database.execute('vacuum analyze');
}

async function measureQueries(url: string): Promise<void> {
  const exporter = await startExporter(url, { billingTimeZone });
  const client = new RpcClient({ address: exporter.address });
  const calls = client.calls(UsageServiceService);
  const march = (...groupBy: string[]): QueryUsageRequest => query(groupBy, '2025-03', '2025-04');
  const requests = {
    'by subscriber': march('subscriber'),
    'by subscriber, from the 3rd, 06:00': query(['subscriber'], '2025-03-03T06:00', '2025-04-03T06:00'),
    'by subscriber, in another zone': query(['subscriber'], '2025-03', '2025-04', 'America/New_York'),
    'by application': march('application'),
    'by day and service': march('day', 'service'),
    'top 100 subscribers of a service': { ...march('subscriber'), services: [SERVICES[1].id], limit: 100 },
    'by subscriber and service': march('subscriber', 'service'),
  };
  const table = [[`A month of ${SUBSCRIBERS} subscribers, over gRPC`, 'Rows', 'Seconds, median of 3']];
  const measure = async (name: string, countRows: () => Promise<number>): Promise<void> => {
    let rows = 0;
    const times = [];
    for (let run = 0; run < 3; run++) times.push(await seconds(async () => (rows = await countRows())));
    table.push([name, String(rows), times.sort((one, other) => one - other)[1].toFixed(3)]);
  };
  for (const [name, request] of Object.entries(requests)) {
    await measure(name, async () => {
      let count = 0;
      for await (const { rows } of calls.queryUsage(request)) count += rows.length;
      return count;
    });
  }
  await measure(
    'one statement',
    async () => (await calls.getStatement({ ...march(), subscriber: 'isp/home-7' })).applications.length,
  );
  console.log(`\n${textTable(table, 'l')}`);
  client.close();
  await exporter.stop();
}

/** Folded day by day, so that the rollups hold the dead rows that updates leave. */
async function measureStorage(database: Database, store: UsageStore): Promise<void> {
  const size = async (prefix: string): Promise<number> => {
    const sql = `select sum(pg_total_relation_size(oid)) as bytes from pg_class where relkind = 'r' and relname like $1
      -- This one does not grow with the subscribers.
      and relname <> 'usage_services_hourly'`;
    return (await database.query<{ bytes: number }>(sql, [`${prefix}\\_%`]))[0].bytes;
  };
  const empty = [await size('usage'), await size('quality')];
  const perDay = 24 * SIZED.homes * SIZED.labels;
  for (let day = 0; day < 31; day++) {
    const flows = Array.from({ length: perDay }, (_, index) => {
      const [label, homeHour] = [index % SIZED.labels, Math.floor(index / SIZED.labels)];
      const hour = 24 * day + Math.floor(homeHour / SIZED.homes);
      return flowOf(label + SIZED.labels * random.below(APPLICATIONS / SIZED.labels), {
        subscriber: `isp/home-${10_000 + (homeHour % SIZED.homes)}`,
        countedFrom: MARCH + hour * 3600e6,
        quality: label < SIZED.judged ? QUALITY : undefined,
      });
    });
    await store.ingest([batch(flows, day * perDay)]);
    await foldAll(store);
  }
  const [usage, quality] = [(await size('usage')) - empty[0], (await size('quality')) - empty[1]].map(
    (bytes) => bytes / SIZED.homes,
  );
  console.log(
    `Storage for a subscriber and month, indexes included, at ${SIZED.labels} labels and ${SIZED.judged} judged services ` +
      `in every hour: ${byteSize(usage + quality)} (usage ${byteSize(usage)}, quality ${byteSize(quality)})`,
  );
}

try {
  for (const [name, source] of Object.entries({ 'a mirror': MIRROR, [`${GATEWAYS.probes} gateways`]: GATEWAYS })) {
    await measureIngestion(`usage from ${name}`, randomBatches(source));
    await measureIngestion('the same while a tenth wait for a classifier', randomBatches(source, true));
  }
  const collector = spawn(process.execPath, ['--eval', COLLECTOR]);
  const port = Number((await once(collector.stdout, 'data'))[0]);
  await measureIngestion('usage and IPFIX', randomBatches({ ...MIRROR, flows: FLOWS / 5 }), {
    ipfix: [`127.0.0.1:${port}`],
  }).finally(() => collector.kill());
  await withStore(async (url, database, store) => {
    await fillMarch(database, store);
    await measureQueries(url);
  });
  await withStore((_, database, store) => measureStorage(database, store));
} finally {
  await postgres.stop();
}
