import type { Database, Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import type { ListOptOutsResponse, OptOut, SetOptOutResponse } from '@flowsieve/proto/usage';
import { scopeOf } from './opt-outs.ts';
import { isUnder, lock } from './sql.ts';

/** Takes a scope with any name that a probe can send, so that each can be erased. */
const SUBSCRIBER_NAME = /^\P{C}{1,256}$/u;

interface Stored {
  subscriber: string;
  until: Date | null;
}

export function checkSubscriber(subscriber: string): void {
  if (SUBSCRIBER_NAME.test(subscriber)) return;
  throw new FlowsieveError('bad-usage', 'a subscriber has 1 to 256 characters, and no control characters');
}

/** Call in a transaction whose statements see the same moment, so that the etag is that of the list. */
export async function listOptOuts(database: Queryable, known: string): Promise<ListOptOutsResponse> {
  const [{ etag }] = await database.query<{ etag: string }>(
    `select coalesce(sum(hashtextextended(concat(subscriber, ' ', extract(epoch from until)), 0)), 0)::text as etag
     from opt_outs`,
  );
  const unchanged = etag === known;
  return { etag, unchanged, optOuts: unchanged ? [] : await selectOptOuts(database, 'true', []) };
}

/** Those that can withhold the traffic of these subscribers. */
export function optOutsOf(database: Queryable, subscribers: ReadonlySet<string>): Promise<OptOut[]> {
  const names = new Set([...subscribers].flatMap((name) => [name, scopeOf(name)]));
  return selectOptOuts(database, 'subscriber = any($1::text[])', [[...names]]);
}

/**
 * Of a subscriber and its scope, or of a scope and all under it: the one that ends last, if that is after `seconds`.
 * A reader may not list who has opted out, so one under the scope goes unnamed.
 */
export async function latestOptOut(
  database: Queryable,
  subscriber: string,
  seconds: number,
): Promise<OptOut | undefined> {
  const rows = await database.query<Stored>(
    `select case when subscriber in ($1, $2) then subscriber else '' end as subscriber, until from opt_outs
     where (subscriber = $2 or ${isUnder('$1')}) and (until is null or until > to_timestamp($3))
     order by until desc, 1 desc limit 1`,
    [subscriber, scopeOf(subscriber), seconds],
  );
  return rows.map(toOptOut).at(0);
}

async function selectOptOuts(database: Queryable, condition: string, values: unknown[]): Promise<OptOut[]> {
  const rows = await database.query<Stored>(
    `select subscriber, until from opt_outs where ${condition} order by subscriber`,
    values,
  );
  return rows.map(toOptOut);
}

function toOptOut({ subscriber, until }: Stored): OptOut {
  return { subscriber, until: until ?? undefined };
}

/** Once it returns, no replica stores more. Traffic from before an opt-out's end stays withheld, however late it comes. */
export async function setOptOut(database: Database, subscriber: string, optedOut: boolean): Promise<SetOptOutResponse> {
  checkSubscriber(subscriber);
  return database.transaction(async (transaction) => {
    await lock(transaction, 'ingest');
    if (!optedOut) await refuseIfScopeIsOut(transaction, subscriber);
    const changed = await transaction.query(
      optedOut
        ? `insert into opt_outs as old values ($1, null)
           on conflict (subscriber) do update set until = null where old.until is not null returning 1`
        : 'update opt_outs set until = clock_timestamp() where subscriber = $1 and until is null returning 1',
      [subscriber],
    );
    return { changed: changed.length > 0, hasUsage: await hasUsage(transaction, subscriber) };
  });
}

export async function hasUsage(
  transaction: Queryable,
  subscriber: string,
  condition: string = 'true',
): Promise<boolean> {
  const selects = ['usage_monthly', 'usage_journal'].map(
    (table) => `select from ${table} where ${isUnder('$1')} and ${condition}`,
  );
  return (await transaction.query(`${selects.join(' union all ')} limit 1`, [subscriber])).length > 0;
}

async function refuseIfScopeIsOut(transaction: Queryable, subscriber: string): Promise<void> {
  const scopes = await transaction.query<{ subscriber: string }>(
    `select subscriber from opt_outs where until is null and subscriber = split_part($1, '/', 1) and subscriber <> $1`,
    [subscriber],
  );
  if (scopes.length > 0) throw new FlowsieveError('precondition', `all of ${scopes[0].subscriber} is opted out`);
}
