import { type Database, migrate, openEmbedded, openPostgres } from '@flowsieve/database';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { type PostgresServer, startPostgres } from '../servers/postgres.ts';

let postgres: PostgresServer;
beforeAll(async () => {
  postgres = await startPostgres();
});
afterAll(() => postgres.stop());

async function connect(url: string) {
  const database = await openPostgres(url);
  onTestFinished(() => database.close());
  return database;
}

describe.each([
  ['PostgreSQL', () => openPostgres(postgres.url)],
  ['PGlite', () => openEmbedded(undefined)],
])('%s', (_, open) => {
  let database: Database;
  beforeAll(async () => {
    database = await open();
  });
  afterAll(() => database.close());

  it('returns the stated types', async () => {
    const row = {
      big: 2 ** 52,
      sum: 1.5,
      bytes: Buffer.from([0, 255]),
      time: new Date(1e12 + 1),
      bigs: [1, 2 ** 40],
      texts: ['a"b', 'c,d'],
      json: [{ a: 1 }],
    };
    const rows = await database.query(
      `select $1::bigint as big, $2::numeric as sum, $3::bytea as bytes, $4::timestamptz as time,
         $5::bigint[] as bigs, $6::text[] as texts, $7::jsonb as json`,
      Object.values({ ...row, json: JSON.stringify(row.json) }),
    );
    expect(rows).toStrictEqual([row]);
  });

  it('rolls back a transaction that throws', async () => {
    await database.execute('create table kept (n integer primary key)');
    const twice = database.transaction(async (transaction) => {
      for (const n of [1, 1]) await transaction.query('insert into kept values ($1)', [n]);
    });
    await expect(twice).rejects.toMatchObject({ code: '23505' });
    expect(await database.query('select * from kept')).toEqual([]);
  });
});

it('migrates once when replicas start together', async () => {
  const url = await postgres.createDatabase();
  const replicas = await Promise.all([url, url, url, url].map(connect));
  const steps = ['create table t (n integer)', 'insert into t values (1)'];
  await Promise.all(replicas.map((replica) => migrate(replica, 'test', steps)));
  expect(await replicas[0].query('select n from t')).toEqual([{ n: 1 }]);
});

it('is unavailable while the server is away, even in mid-transaction, and then recovers', async () => {
  const database = await connect(postgres.url);
  const interrupted = database.transaction(async (transaction) => {
    await postgres.crash();
    await transaction.query('select 1');
  });
  await expect(interrupted).rejects.toMatchObject({ code: 'unavailable' });
  await expect(database.query('select 1')).rejects.toMatchObject({ code: 'unavailable' });
  await postgres.resume();
  expect(await database.query('select 1 as n')).toEqual([{ n: 1 }]);
});

it('has the server end a transaction whose client has given up or vanished', async () => {
  const database = await connect(postgres.url);
  const limits = await database.transaction((transaction) =>
    transaction.query(
      `select current_setting('statement_timeout') as busy, current_setting('idle_in_transaction_session_timeout') as idle`,
    ),
  );
  expect(limits).toEqual([{ busy: '110s', idle: '1min' }]);
});
