import { type Database, openEmbedded } from '@flowsieve/database';
import { QUALITY_LENGTH } from '@flowsieve/quality';
import fc from 'fast-check';
import { afterAll, beforeAll, beforeEach, expect, it, vi } from 'vitest';
import { LEDGERS, MEASURE_COLUMNS } from './ledgers.ts';
import { at, batch, flow, query, service, STORE_OPTIONS } from './testing.ts';
import { UsageStore } from './usage-store.ts';

const TABLES = LEDGERS.flatMap(({ journal, rollups }) => [journal, ...rollups.map(({ table }) => table)]);
const UNKNOWN = { service: null, basis: null, application: null, applicationBasis: null };
let database: Database;
let store: UsageStore;

beforeAll(async () => {
  database = await openEmbedded(undefined);
}, 120_000);
afterAll(() => database.close());
beforeEach(async () => {
  store = await UsageStore.open(database, STORE_OPTIONS);
  await database.execute(`truncate ${TABLES.join()}, probe_boots, report_gaps, opt_outs, usage_months`);
});

const rows = async (...request: Parameters<typeof query>) => (await store.usage(query(...request))).rows;
const provedDown = async (...request: Parameters<typeof query>) => (await rows(...request))[0].proved?.down;
const everything = async () =>
  JSON.stringify(await Promise.all(TABLES.map((table) => database.query(`select * from ${table}`))));
/** 1,000 RTP packets in one direction, 50 of them lost before the probe. */
const lossy = (direction: number) =>
  Array.from({ length: 12 }, (_, place) => ({ 8: 1000, 10: 50 })[place - direction] ?? 0);

it('keeps proof, estimates and the unknown apart, up and down as the home sees them', async () => {
  await store.ingest([
    batch([
      flow(),
      flow({ clientIsHome: false, kind: 'periodic' }),
      flow({ kind: 'early' }),
      flow({}, { basis: 'protocol', applicationBasis: 'model' }),
      flow({}, { basis: 'model', applicationBasis: 'model' }),
      flow(
        {},
        { service: service('web'), application: 'other', basis: 'unlisted-name', applicationBasis: 'unlisted-name' },
      ),
      flow({ subscriber: null }, UNKNOWN),
    ]),
  ]);
  const expectSums = async () => {
    const one = { up: 100, down: 1000 };
    expect(await rows(['service'])).toMatchObject([
      { service: 'calls', proved: { up: 1200, down: 2100 }, estimated: one, flows: 3, packets: 12 },
      { service: '', unknown: one },
      { service: 'web', estimated: one, proved: { up: 0, down: 0 } },
    ]);
    expect((await rows(['application']))[0]).toMatchObject({ proved: { up: 1100 }, estimated: { up: 200 } });
    expect((await rows(['subscriber'])).map(({ subscriber }) => subscriber)).toEqual(['isp/ann', '']);
    expect((await store.usage({ ...query(), services: ['unknown'] })).rows).toMatchObject([{ packets: 3 }]);
  };
  await expectSums();
  await store.keepUp();
  await expectSums();
});

it('counts each report once, however it is repeated, batched and reordered', async () => {
  let run = 0;
  const deliveries = fc.array(fc.array(fc.nat(20), { maxLength: 8 }), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.asyncProperty(deliveries, async (batches) => {
      const boot = String(run++);
      const before = (await provedDown()) ?? 0;
      for (const sequences of batches) {
        const delivery = batch(
          sequences.map((number) => flow({ sequence: number, bytesDown: 2 ** number })),
          0,
          { boot },
        );
        await store.ingest([delivery, delivery]);
      }
      expect(await provedDown()).toBe([...new Set(batches.flat())].reduce((sum, number) => sum + 2 ** number, before));
    }),
    { numRuns: 15 },
  );
});

it("keeps a boot's row small while some reports are late, and still counts each once", async () => {
  const deliver = async (numbers: number[]) =>
    (await store.ingest([batch(numbers.map((sequence) => flow({ sequence })))])).reports;
  const missing = async () => (await store.loss({ subscriber: '' })).losses.at(0)?.missingReports ?? 0;
  const seen = new Set<number>();
  const runs = fc.record({
    first: fc.nat(60_000),
    length: fc.integer({ min: 1, max: 900 }),
    step: fc.integer({ min: 1, max: 9 }),
  });
  for (const { first, length, step } of fc.sample(fc.noBias(runs), { numRuns: 60, seed: 1 })) {
    const numbers = Array.from({ length }, (_, index) => first + index * step);
    const duplicate = numbers.filter((number) => seen.has(number)).length;
    expect(await deliver(numbers)).toMatchObject({ duplicate, stored: length - duplicate });
    for (const number of numbers) seen.add(number);
    expect(await missing()).toBe(Math.max(...seen) + 1 - seen.size);
  }
  const [{ bounds }] = await database.query<{ bounds: number }>(
    'select jsonb_array_length(covered) as bounds from probe_boots',
  );
  expect(bounds).toBeLessThanOrEqual(64);

  const all = Array.from({ length: 70_000 }, (_, number) => number);
  expect(await deliver(all)).toMatchObject({ duplicate: seen.size, stored: all.length - seen.size });
  expect(await missing()).toBe(0);
  expect(await database.query('select first from report_gaps')).toEqual([]);
});

it('shelves long gaps too, and finds a number in the middle of one', async () => {
  const deliver = async (numbers: number[]) =>
    (await store.ingest([batch(numbers.map((sequence) => flow({ sequence })))])).reports;
  const far = Array.from({ length: 100 }, (_, index) => index * 2 ** 40);
  await deliver(far);
  expect(await database.query('select covered from probe_boots')).toEqual([{ covered: [0, far[99] + 1] }]);
  const late = [far[7] + 1, far[7] + 2 ** 39, far[50] - 1];
  expect(await deliver([...late, far[7], far[99]])).toMatchObject({ stored: 3, duplicate: 2 });
  expect(await deliver(late)).toMatchObject({ stored: 0, duplicate: 3 });
  expect((await store.loss({ subscriber: '' })).losses).toMatchObject([{ missingReports: far[99] + 1 - 103 }]);
});

it("goes on folding when one probe's sums would overflow", async () => {
  for (let round = 0; round < 3; round++) {
    await database.execute(`insert into usage_journal
      select 'faulty', '2025-03-10T12:00Z', 'calls', 'zoom', 3, 4e18, 0, 1, 1 from generate_series(1, 3)`);
    await store.ingest([batch([flow()], round)]);
    await store.keepUp();
  }
  expect((await store.statement({ ...query(), subscriber: 'isp/ann' })).total?.proved?.down).toBe(3000);
  expect((await rows())[0].proved?.down).toBe(3000);
});

it('erases a large scope in steps, and nothing beside it', async () => {
  await database.execute(`insert into usage_journal
    select 'isp/home-' || home, '2025-03-01T12:00Z'::timestamptz + make_interval(days => day), 'calls', 'zoom', 3, 1, 1, 1, 1
    from generate_series(1, 1500) as home, generate_series(1, 30) as day`);
  const others = ['isp-2', 'isp0', 'is'].map((subscriber) => flow({ subscriber }));
  await store.ingest([batch([flow({ subscriber: 'isp' }), ...others])]);
  await store.keepUp();
  await store.ingest([batch([flow({ subscriber: 'isp/zoe' })], 10)]);
  const transactions = vi.spyOn(database, 'transaction');
  await store.erase({ subscriber: 'isp', wholeScope: true });
  expect(transactions).toHaveBeenCalledTimes(1 + 3);
  transactions.mockRestore();
  expect(await everything()).not.toMatch(/"isp["/]/);
  expect(await provedDown()).toBe(3000);
}, 60_000);

it('sends the opt-outs again only when they have changed', async () => {
  let knownEtag = '';
  for (const change of [{ optedOut: true }, { optedOut: false }, { optedOut: true }]) {
    await store.setOptOut({ subscriber: 'out', ...change });
    const list = await store.optOuts({ knownEtag });
    expect(list).toMatchObject({ unchanged: false, optOuts: [{ subscriber: 'out' }] });
    knownEtag = list.etag;
    expect(await store.optOuts({ knownEtag })).toMatchObject({ unchanged: true, optOuts: [] });
  }
});

it('refuses a new billing zone for more hours than it could sum', async () => {
  await database.execute(`update pg_class set reltuples = 2e7 where relname = 'usage_hourly'`);
  const opening = UsageStore.open(database, { ...STORE_OPTIONS, billingTimeZone: 'Europe/Berlin' });
  await expect(opening).rejects.toThrow('keep UTC');
  await database.execute('analyze usage_hourly');
});

it('folds in smaller steps on a server that cannot finish large ones', async () => {
  const transaction: Database['transaction'] = (work) =>
    database.transaction((inner) =>
      work({
        ...inner,
        query: (sql, values) =>
          /_journal limit \d{6}/.test(sql) ? Promise.reject(new Error('timeout')) : inner.query(sql, values),
      }),
    );
  store = await UsageStore.open({ ...database, transaction }, STORE_OPTIONS);
  await store.ingest([batch([flow()])]);
  await expect(store.keepUp()).rejects.toThrow('timeout');
  await expect(store.keepUp()).rejects.toThrow('timeout');
  await store.keepUp();
  expect(await database.query('select bytes_down from usage_monthly')).toEqual([{ bytes_down: 1000 }]);
});

it('splits a report at the hour, and books a wrong clock at arrival', async () => {
  const countedFrom = at('2025-03-31T23:59:45Z');
  const tally = await store.ingest([
    batch([
      flow({ countedFrom, end: countedFrom + 60e6, bytesDown: 1001 }),
      flow({ countedFrom: 5e6 }),
      flow({ bytesUp: 2 ** 50 }),
    ]),
  ]);
  expect(tally).toMatchObject({ misdated: 1, reports: { stored: 2, implausible: 1 } });
  expect((await rows(['hour'])).map(({ time, proved }) => [time.slice(0, 13), proved?.down])).toEqual([
    ['2025-03-31T23', 250],
    ['2025-04-01T00', 751],
    [expect.stringMatching(/^20/), 1000],
  ]);
});

it.each(['UTC', 'America/New_York'])('answers any period in any zone from rollups in %s', async (billingTimeZone) => {
  const first = at('2025-02-25T00:00Z');
  const times = Array.from({ length: 40 * 24 }, (_, hour) => first + hour * 3600e6);
  await store.ingest([batch(times.map((countedFrom) => flow({ countedFrom, bytesDown: 1 })))]);
  await store.keepUp();
  store = await UsageStore.open(database, { ...STORE_OPTIONS, billingTimeZone });
  for (const groupBy of [[], ['subscriber'], ['subscriber', 'application'], ['month']]) {
    // The clocks go forward in March.
    expect(await provedDown(groupBy, '2025-03', '2025-04', 'Europe/Berlin')).toBe(743);
    expect(await provedDown(groupBy, '2025-03', '2025-04', 'America/New_York')).toBe(743);
    expect(await provedDown(groupBy, '2025-03', '2025-04', 'UTC')).toBe(744);
    expect(await provedDown(groupBy, '2025-03-15T05:00', '2025-03-15T07:00')).toBe(2);
  }
  expect(await provedDown(['subscriber', 'service'], '2025-02-26T22:00', '2025-04-03T01:00', 'UTC')).toBe(35 * 24 + 3);
  expect(await rows(['day'], '2025-03-09', '2025-03-10', 'America/New_York')).toMatchObject([
    { time: '2025-03-09', proved: { down: 23 } },
  ]);
});

it('bills by the half hours of India, and says so where the stored hours cannot', async () => {
  await expect(rows([], '2025-03', '2025-04', 'Asia/Kolkata')).rejects.toThrow('kept by the hours of UTC');
  await expect(rows(['day'], '', '', 'Asia/Kolkata')).rejects.toThrow('begin at another minute');
  store = await UsageStore.open(database, { ...STORE_OPTIONS, billingTimeZone: 'Asia/Kolkata' });
  await store.ingest([batch(['18:20', '18:40'].map((time) => flow({ countedFrom: at(`2025-03-31T${time}Z`) })))]);
  await store.keepUp();
  expect((await rows(['month'])).map(({ time }) => time)).toEqual(['2025-03', '2025-04']);
});

it.each([
  [query([], '2025-02-30'), 'expected a time like'],
  [query([], '2025-13'), 'expected a time like'],
  [query([], '2025-03', '2025-03'), 'ends before it begins'],
  [query([], '', '', '+02:00'), 'unknown time zone'],
  [query(['day', 'hour']), 'group by any of'],
  [query(['1; drop table opt_outs']), 'group by any of'],
  [{ ...query(), subscriber: 'a\0' }, 'a subscriber has'],
])('refuses a bad request', async (request, message) => {
  await expect(store.usage(request)).rejects.toThrow(message);
});

it('stores a sensitive service under one common name, unless told otherwise', async () => {
  const lock = flow({ quality: lossy(0) }, { service: service('lock', true), application: 'august' });
  await store.ingest([batch([lock])]);
  await store.keepUp();
  expect(await everything()).not.toMatch(/lock|august/);
  store = await UsageStore.open(database, { ...STORE_OPTIONS, nameSensitive: true });
  await store.ingest([batch([lock], 1)]);
  expect((await rows(['service'])).map((row) => row.service)).toEqual(['lock', 'private']);
});

it('ranks homes by poor quality, and names the side', async () => {
  expect(MEASURE_COLUMNS).toHaveLength(QUALITY_LENGTH);
  const bob = flow({ subscriber: 'isp/bob', quality: lossy(1) });
  const good = flow({ subscriber: 'isp/cy', quality: lossy(0).slice(0, 10) });
  await store.ingest([batch([flow({ quality: lossy(0) }), bob, bob, good])]);
  await store.keepUp();
  const request = { subscriber: '', services: ['calls'], poorOnly: true, limit: 0 };
  expect((await store.quality(request)).rows).toMatchObject([
    { subscriber: 'isp/bob', side: 'network', cause: 'loss', poorNetworkSeconds: 118, lossDownPercent: 100 / 21 },
    { subscriber: 'isp/ann', side: 'home', poorHomeSeconds: 59, judgedSeconds: 59 },
  ]);
  expect((await store.quality({ ...request, poorOnly: false })).rows[2]).toMatchObject({ side: '', judgedSeconds: 59 });
});

it("states a probe's losses once, from counters that come out of order", async () => {
  const lost = (count: number) => ({ losses: { droppedPackets: count, droppedReports: 1, droppedBytes: 500 } });
  for (const delivery of [batch([flow()], 4, lost(70)), batch([flow()], 0, lost(30)), batch([flow()], 4, lost(70))]) {
    await store.ingest([delivery]);
  }
  await store.ingest([batch([flow()], 0, { ...lost(5), boot: 'second' })]);
  const statement = (from: string) =>
    store.statement({ subscriber: 'isp/ann', period: { from, before: '', timeZone: '' } });
  expect(await statement('2025-03')).toMatchObject({
    period: { from: '2025-03-01T00:00', timeZone: 'UTC' },
    total: { proved: { down: 3000 } },
    losses: [{ probe: 'mirror', droppedPackets: 75, droppedReports: 2, droppedBytes: 1000, missingReports: 2 }],
  });
  expect((await statement('2025-04')).losses).toEqual([]);
});

it('stores nothing from an opt-out, even if it arrives after the end', async () => {
  const during = flow({ countedFrom: Date.now() * 1000 - 1e6 });
  expect(await store.setOptOut({ subscriber: 'isp', optedOut: true })).toEqual({ changed: true, hasUsage: false });
  await store.ingest([batch([during, flow({ subscriber: 'isp-2/ann' })])]);
  await expect(store.setOptOut({ subscriber: 'isp/ann', optedOut: false })).rejects.toThrow('all of isp');
  await store.setOptOut({ subscriber: 'isp', optedOut: false });
  const tally = await store.ingest([batch([during, flow({ countedFrom: Date.now() * 1000 + 5e6 })], 2)]);
  expect(tally.reports).toMatchObject({ stored: 1, withheld: 1 });
  expect(await provedDown()).toBe(2000);
});

it("notes in a scope's statement that a subscriber under it has opted out, but not who", async () => {
  await store.setOptOut({ subscriber: 'isp/ann', optedOut: true });
  const noted = async (subscriber: string) => (await store.statement({ subscriber })).optOut?.subscriber;
  expect([await noted('isp'), await noted('isp/bob'), await noted('is')]).toEqual(['', undefined, undefined]);
  expect(await noted('isp/ann')).toBe('isp/ann');
});

it('erases one subscriber everywhere, and a replay brings nothing back', async () => {
  const ann = flow({ quality: lossy(0) }, { application: 'rare' });
  await store.ingest([batch([ann, flow({ subscriber: 'isp/ann/e' })])]);
  await store.keepUp();
  await store.ingest([batch([ann], 2)]);
  expect((await store.erase({ subscriber: 'isp/ann', wholeScope: false })).deletedRows).toBeGreaterThan(0);
  await store.ingest([batch([ann], 0), batch([ann], 3), batch([ann], 0, { boot: 'unseen' })]);
  expect(await everything()).not.toMatch(/isp\/ann"|rare/);
  expect(await provedDown()).toBe(1000);
  await store.ingest([batch([flow({ countedFrom: Date.now() * 1000 + 5e6 })], 4)]);
  expect(await provedDown()).toBe(2000);
});

it('empties every table after the retention, which for an old capture runs from its replay', async () => {
  store = await UsageStore.open(database, { ...STORE_OPTIONS, usageRetentionMonths: 1 });
  const losses = { droppedPackets: 1, droppedReports: 0, droppedBytes: 0 };
  await store.erase({ subscriber: 'gone', wholeScope: false });
  await store.setOptOut({ subscriber: 'out', optedOut: true });
  await store.ingest([batch([flow({ quality: lossy(0) })], 0, { losses })]);
  expect(await store.keepUp()).toBe(false);
  expect(await provedDown()).toBe(1000);

  await database.execute(`
    update usage_months set first_stored = now() - interval '32 days';
    update probe_boots set last_stored = now() - interval '63 days';
    update opt_outs set until = until - interval '32 days'`);
  await store.ingest([batch([flow({ countedFrom: Date.now() * 1000 })], 0, { boot: 'new' })]);
  while (await store.keepUp());
  expect(await everything()).not.toMatch(/2025-0[23]/);
  expect(await provedDown()).toBe(1000);
  expect(await database.query('select boot from probe_boots')).toEqual([{ boot: 'new' }]);
  expect((await store.optOuts({ knownEtag: '' })).optOuts).toEqual([{ subscriber: 'out', until: undefined }]);
});

it('keeps no month longer for a change of zone, and counts no replay while its month is kept', async () => {
  const options = { ...STORE_OPTIONS, usageRetentionMonths: 1 };
  const recent = batch([flow({ countedFrom: Date.now() * 1000 })], 0, { boot: 'recent' });
  await store.ingest([batch([flow()]), recent]);
  await store.keepUp();
  await database.execute(`
    update usage_months set first_stored = now() - interval '32 days';
    update probe_boots set last_stored = now() - interval '32 days'`);
  store = await UsageStore.open(database, { ...options, billingTimeZone: 'America/New_York' });
  while (await store.keepUp());
  expect((await store.ingest([recent])).reports).toMatchObject({ stored: 0, duplicate: 1 });
  expect(await provedDown()).toBe(1000);
});
