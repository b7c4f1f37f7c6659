import type { Queryable } from '@flowsieve/database';
import type { Grain } from './ledgers.ts';

/** Twice this fits a bigint. A sum that overflowed, by one faulty probe, would stop the folding for everybody. */
export const MAX_SUM = 4e18;
/** "use" in ASCII, and a number. Whoever needs both locks takes `upkeep` first. */
const LOCKS = { upkeep: 0x75736501, ingest: 0x75736502 };

/** Until the transaction ends. Ingestion shares its lock, which an erasure takes alone. */
export async function lock(transaction: Queryable, name: keyof typeof LOCKS, isShared: boolean = false): Promise<void> {
  await transaction.query(`select pg_advisory_xact_lock${isShared ? '_shared' : ''}(${LOCKS[name]})`);
}

/** Collects a statement's parameters, so that no value is ever written into SQL. */
export class Parameters {
  readonly values: unknown[] = [];

  add(value: unknown, type: string): string {
    return `$${this.values.push(value)}::${type}`;
  }
}

/** Holds for the subscriber `name`, and for those under it if it is a scope. "0" follows "/", so an index serves. */
export function isUnder(name: string): string {
  const isScope = `strpos(${name}, '/') = 0`;
  return `(subscriber = ${name} or ${isScope} and subscriber >= ${name} || '/' and subscriber < ${name} || '0')`;
}

/** The start of the day or month that holds `time`, or of one that many `later`. */
export function startOf(grain: Grain, time: string, timeZone: string, later: number = 0): string {
  const local = `date_trunc('${grain}', ${time} at time zone ${timeZone})`;
  return `((${local} + interval '${later} ${grain}') at time zone ${timeZone})`;
}

export function sumsOf(columns: readonly string[]): string {
  return columns.map((column) => `least(sum(${column}), ${MAX_SUM})::bigint as ${column}`).join();
}
