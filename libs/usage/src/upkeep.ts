import type { Database, Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import { type Ledger, LEDGERS, type Rollup } from './ledgers.ts';
import { lock, MAX_SUM, startOf, sumsOf } from './sql.ts';

const MIN_FOLD_ROWS = 10_000;
const MAX_FOLD_ROWS = 2_000_000;
/** A quarter of a statement's time limit. */
const QUICK_FOLD_SECONDS = 25;
/** More could not be summed within that limit. */
const MAX_HOURLY_ROWS_FOR_NEW_ZONE = 10_000_000;
const DELETE_ROWS = 100_000;
const TIME_ZONE = '(select time_zone from usage_settings)';

/** A larger table is on a server, where autovacuum does the same without holding anything up. */
const MAX_VACUUMED_BYTES = 128 << 20;

/** Frees the space of deleted rows, which the embedded engine would otherwise keep for ever. */
export async function reclaim(database: Database): Promise<void> {
  const tables = await database.query<{ name: string }>(
    'select name from unnest($1::text[]) as name where pg_relation_size(name::regclass) < $2',
    [LEDGERS.flatMap(({ journal, rollups }) => [journal, ...rollups.map(({ table }) => table)]), MAX_VACUUMED_BYTES],
  );
  if (tables.length > 0) await database.execute(`vacuum (skip_locked) ${tables.map(({ name }) => name).join()}`);
}

/** Moves the journals into the rollups. Large steps cost the least for each row, but a slow server must finish them. */
export class Folder {
  private rows = MAX_FOLD_ROWS;

  /** Returns whether rows may be left. */
  async step(database: Database): Promise<boolean> {
    const { rows } = this;
    const start = performance.now();
    // This stands if the step fails.
    this.rows = Math.max(MIN_FOLD_ROWS, Math.floor(rows / 8));
    const isBehind = await fold(database, rows);
    const wasQuick = performance.now() - start < 1000 * QUICK_FOLD_SECONDS;
    this.rows = Math.min(MAX_FOLD_ROWS, wasQuick ? 2 * rows : rows);
    return isBehind;
  }
}

async function fold(database: Database, rows: number): Promise<boolean> {
  let most = 0;
  for (const ledger of LEDGERS) {
    const { journal, keys, values, rollups } = ledger;
    const columns = ['start', ...keys].join();
    const [{ count }] = await database.transaction(async (transaction) => {
      await lock(transaction, 'upkeep');
      await transaction.execute("set local work_mem = '128MB'; set local jit = off");
      return transaction.query<{ count: number }>(
        `with moved as (
           delete from ${journal} where ctid = any (array (select ctid from ${journal} limit ${rows})) returning *
         ), summed as (select ${columns}, ${sumsOf(values)} from moved group by ${columns}),
         months as (
           insert into usage_months
           select distinct ${startOf('month', 'start', TIME_ZONE)} from (select distinct start from summed) as hours
           on conflict do nothing
         ), ${rollups.map((rollup) => `into_${rollup.table} as (${addTo(ledger, rollup, 'summed')})`).join()}
         select count(*) from moved`,
      );
    });
    // The embedded engine has no autovacuum, and a server's comes too late for a table that turns over this fast.
    if (count > 0) await database.execute(`vacuum (skip_locked) ${journal}`);
    most = Math.max(most, count);
  }
  return most === rows;
}

/** Zone arithmetic is slow, so it is done once for each hour. Rows in the index's order share its pages. */
function addTo({ values }: Ledger, { table, grain, keys }: Rollup, source: string): string {
  const start = grain === 'hour' ? 'start' : startOf(grain, 'start', TIME_ZONE);
  const buckets = `select start, ${start} as bucket from (select distinct start from ${source}) as hours offset 0`;
  const order = [keys[0], 'bucket', ...keys.slice(1)].join();
  return `insert into ${table} as old (start, ${keys.join()}, ${values.join()})
    select bucket, ${keys.join()}, ${sumsOf(values)} from ${source} join (${buckets}) as buckets using (start)
    group by ${order} order by ${order}
    on conflict (start, ${keys.join()})
    do update set ${values.map((value) => `${value} = least(old.${value} + excluded.${value}, ${MAX_SUM})`).join()}`;
}

/** Days and months are summed anew from the hours if the zone has changed. */
export function setTimeZone(database: Database, timeZone: string): Promise<void> {
  const isSet = async (within: Queryable): Promise<boolean> =>
    (await within.query('select from usage_settings where time_zone = $1', [timeZone])).length > 0;
  return database.transaction(async (transaction) => {
    if (await isSet(transaction)) return;
    await refuseIfTooLarge(transaction);
    await lock(transaction, 'upkeep');
    await transaction.execute('delete from usage_settings');
    await transaction.query('insert into usage_settings values ($1)', [timeZone]);
    for (const ledger of LEDGERS) {
      const hourly = ledger.rollups[ledger.rollups.length - 1].table;
      for (const rollup of ledger.rollups.filter(({ grain }) => grain !== 'hour')) {
        await transaction.execute(`delete from ${rollup.table}; ${addTo(ledger, rollup, hourly)}`);
      }
    }
    // Each month takes over the age of the nearest old one, or it would be kept for a whole retention again.
    const month = startOf('month', 'start', TIME_ZONE);
    await transaction.execute(
      `insert into usage_months
       select months.start, coalesce(
         (select first_stored from usage_months old order by abs(extract(epoch from old.start - months.start)) limit 1),
         now())
       from (select start from usage_monthly union select ${month} from loss_hourly) as months
       on conflict do nothing;
       delete from usage_months where start <> ${month}`,
    );
  });
}

async function refuseIfTooLarge(transaction: Queryable): Promise<void> {
  const rows = await transaction.query<{ time_zone: string }>(
    `select time_zone from usage_settings, pg_class where oid = 'usage_hourly'::regclass and reltuples > $1`,
    [MAX_HOURLY_ROWS_FOR_NEW_ZONE],
  );
  if (rows.length === 0) return;
  throw new FlowsieveError(
    'limit',
    `--billing-time-zone cannot change once over ${MAX_HOURLY_ROWS_FOR_NEW_ZONE} hourly rows are stored: ` +
      `keep ${rows[0].time_zone}, and query with --time-zone`,
  );
}

/**
 * Deletes a part of what is past its retention, and returns whether it found any. A month goes as a whole, counted
 * from its end or, for an old capture that was replayed, from when it was first stored.
 */
export function expire(database: Database, retentionMonths: number): Promise<boolean> {
  return database.transaction(async (transaction) => {
    await lock(transaction, 'upkeep');
    const cutoff = 'now() - make_interval(months => $1)';
    // They must outlast their month's usage, or a replay would count twice.
    await transaction.query(`delete from probe_boots where last_stored < ${cutoff}`, [retentionMonths + 1]);
    await transaction.query(`delete from opt_outs where until < ${cutoff}`, [retentionMonths]);
    const next = startOf('month', 'start', TIME_ZONE, 1);
    const months = await transaction.query<{ start: Date; next: Date }>(
      `select start, ${next} as next from usage_months where greatest(${next}, first_stored) < ${cutoff} limit 1`,
      [retentionMonths],
    );
    if (months.length === 0) return false;
    const [{ start, next: before }] = months;
    for (const { table } of LEDGERS.flatMap(({ rollups }) => rollups)) {
      const [{ count }] = await transaction.query<{ count: number }>(
        `with deleted as (
           delete from ${table}
           where ctid = any (array (select ctid from ${table} where start >= $1 and start < $2 limit ${DELETE_ROWS}))
           returning 1
         ) select count(*) from deleted`,
        [start, before],
      );
      if (count === DELETE_ROWS) return true;
    }
    await transaction.query('delete from usage_months where start = $1', [start]);
    return true;
  });
}
