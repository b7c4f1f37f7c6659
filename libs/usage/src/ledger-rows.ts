import { UNKNOWN_SERVICE } from '@flowsieve/catalog';
import type { Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import type { Grain, Ledger } from './ledgers.ts';
import type { ResolvedPeriod, Span } from './period.ts';
import { checkSubscriber } from './privacy.ts';
import { isUnder, type Parameters } from './sql.ts';

const GRAINS: Grain[] = ['month', 'day', 'hour'];
const SERVICE_ID = /^[\w-]{1,63}$/;
const MAX_SERVICES = 1000;
const QUERY_TIMEOUT_SECONDS = 60;

export interface Selection {
  period: ResolvedPeriod;
  /** The rows must have these, and be no coarser than `grain`. */
  keys: readonly string[];
  grain: Grain;
  /** Empty for all. */
  subscriber: string;
  services: readonly string[];
}

/** A subquery for a ledger's rows in a period, read from the smallest tables that can cover it. */
export function ledgerRows(ledger: Ledger, selection: Selection, parameters: Parameters): string {
  const filters = filtersOf(selection, parameters);
  const needed = [...selection.keys, ...filters.keys()];
  const columns = ['start', ...selection.keys, ...ledger.values].join();
  const select = (table: string, [from, before]: Span): string => {
    const during = `start >= to_timestamp(${from}) and start < to_timestamp(${before})`;
    return `select ${columns} from ${table} where ${[during, ...filters.values()].join(' and ')}`;
  };
  const { whole } = selection.period;
  const parts = [select(ledger.journal, whole.hour)];
  let uncovered = [whole.hour];
  for (const { table, grain, keys } of ledger.rollups) {
    if (GRAINS.indexOf(grain) < GRAINS.indexOf(selection.grain) || !needed.every((key) => keys.includes(key))) continue;
    uncovered = uncovered.flatMap(([from, before]): Span[] => {
      const covered = [Math.max(from, whole[grain][0]), Math.min(before, whole[grain][1])] as const;
      if (covered[0] >= covered[1]) return [[from, before]];
      parts.push(select(table, covered));
      return [[from, covered[0]] as const, [covered[1], before] as const].filter(([start, end]) => start < end);
    });
  }
  return `(${parts.join(' union all ')}) as entry`;
}

function filtersOf({ subscriber, services }: Selection, parameters: Parameters): Map<string, string> {
  const filters = new Map<string, string>();
  if (subscriber !== '') {
    checkSubscriber(subscriber);
    filters.set('subscriber', isUnder(parameters.add(subscriber, 'text')));
  }
  if (services.length > MAX_SERVICES || !services.every((service) => SERVICE_ID.test(service))) {
    throw new FlowsieveError('bad-usage', `expected up to ${MAX_SERVICES} service ids, like video-streaming`);
  }
  const stored = services.map((service) => (service === UNKNOWN_SERVICE ? '' : service));
  if (stored.length > 0) filters.set('service', `service = any (${parameters.add(stored, 'text[]')})`);
  return filters;
}

/** Begins a transaction that only reads, and whose statements all see the same moment. */
export function beginReading(transaction: Queryable): Promise<void> {
  // Compiling costs more than it saves on sums this simple.
  return transaction.execute(`
    set transaction isolation level repeatable read, read only;
    set local statement_timeout = '${QUERY_TIMEOUT_SECONDS}s'; set local work_mem = '128MB'; set local jit = off`);
}

/** Runs `sql` for at most `limit` rows. With a limit of 0 it gives all, and refuses more than `most`. */
export async function queryAtMost<Row>(
  database: Queryable,
  sql: string,
  parameters: Parameters,
  { limit, most }: { limit: number; most: number },
): Promise<Row[]> {
  const rows = await database.query<Row>(`${sql} limit ${Math.min(limit || Infinity, most + 1)}`, parameters.values);
  if (rows.length <= most) return rows;
  throw new FlowsieveError('limit', `the answer has over ${most} rows; shorten the period, filter, or set a limit`);
}
