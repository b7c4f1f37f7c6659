import type { Database, Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import { type Ledger, LEDGERS } from './ledgers.ts';
import { checkSubscriber, hasUsage } from './privacy.ts';
import { isUnder, lock, sumsOf } from './sql.ts';

/** A scope goes a few subscribers at a time: those with this many daily rows, which takes some seconds. */
const STEP_DAILY_ROWS = 20_000;
/** The subscribers of one step: after $2, and up to $3 unless that is null. */
const IN_STEP = `${isUnder('$1')} and subscriber > $2 and ($3::text is null or subscriber <= $3)`;
type Step = [name: string, after: string, last: string | null];

/** Returns how many rows it deleted. The name stays for a while, so that a replay cannot bring the data back. */
export async function eraseSubscriber(database: Database, subscriber: string, wholeScope: boolean): Promise<number> {
  checkSubscriber(subscriber);
  await database.transaction((transaction) => withholdThePast(transaction, subscriber, wholeScope));
  let deleted = 0;
  for (let after: string | null = ''; after !== null;) {
    const step: Step = [subscriber, after, await lastOfStep(database, subscriber, after)];
    await database.transaction(async (transaction) => {
      await lock(transaction, 'upkeep');
      for (const ledger of LEDGERS) deleted += await eraseFrom(transaction, ledger, step);
    });
    after = step[2];
  }
  return deleted;
}

async function withholdThePast(transaction: Queryable, subscriber: string, wholeScope: boolean): Promise<void> {
  await lock(transaction, 'upkeep');
  await lock(transaction, 'ingest');
  if (!wholeScope && (await hasUsage(transaction, subscriber, 'subscriber <> $1'))) {
    throw new FlowsieveError(
      'precondition',
      `${subscriber} is a scope with subscribers under it; name one of them, or ask for the whole scope`,
    );
  }
  await transaction.query(
    `insert into opt_outs as old values ($1, clock_timestamp())
     on conflict (subscriber) do update set until = excluded.until where old.until is not null`,
    [subscriber],
  );
  // When a home's own gateway was busy is the home's data too. Only the numbers that stop a replay are kept.
  await transaction.query('update probe_boots set first_report = null, last_report = null where scope = $1', [
    subscriber,
  ]);
}

async function lastOfStep(database: Queryable, scope: string, after: string): Promise<string | null> {
  if (scope.includes('/')) return null;
  const rows = await database.query<{ subscriber: string }>(
    `select subscriber from usage_daily where subscriber > $2 and subscriber >= $1 || '/' and subscriber < $1 || '0'
     order by subscriber offset ${STEP_DAILY_ROWS} limit 1`,
    [scope, after],
  );
  return rows.at(0)?.subscriber ?? null;
}

async function eraseFrom(transaction: Queryable, { journal, rollups, values }: Ledger, step: Step): Promise<number> {
  const detail = rollups[rollups.length - 1].table;
  const named = rollups.filter(({ keys }) => keys.includes('subscriber'));
  for (const { table, keys } of rollups.filter((rollup) => !named.includes(rollup))) {
    const columns = ['start', ...keys].join();
    const remainders = values.map((value) => `${value} = greatest(0, total.${value} - part.${value})`);
    await transaction.query(
      `update ${table} as total set ${remainders.join()}
       from (select ${columns}, ${sumsOf(values)} from ${detail} where ${IN_STEP} group by ${columns}) as part
       where ${['start', ...keys].map((key) => `total.${key} = part.${key}`).join(' and ')}`,
      step,
    );
    await transaction.query(`delete from ${table} where ${values.map((value) => `${value} = 0`).join(' and ')}`);
  }
  let deleted = 0;
  for (const table of [journal, ...named.map((rollup) => rollup.table)]) {
    const [{ count }] = await transaction.query<{ count: number }>(
      `with deleted as (delete from ${table} where ${IN_STEP} returning 1) select count(*) from deleted`,
      step,
    );
    deleted += count;
  }
  return deleted;
}
