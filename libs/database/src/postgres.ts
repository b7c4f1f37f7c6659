import { FlowsieveError } from '@flowsieve/errors';
import type { PoolClient } from 'pg';
import { type Database, type Queryable, TypeId } from './database.ts';

const MAX_CONNECTIONS = 8;
const CONNECT_TIMEOUT_MS = 5000;
/** Ends the wait for a server that vanished without closing the connection. */
const QUERY_TIMEOUT_MS = 120_000;
/** The server must neither work on for a client that has given up, nor keep the locks of one that has vanished. */
const BEGIN = `begin; set local statement_timeout = '110s'; set local idle_in_transaction_session_timeout = '60s'`;
/** SQLSTATE classes: connection, authorisation, no such database, out of resources, and shutdown or cancellation. */
const UNAVAILABLE_STATES = /^(08|28|3D|53|57)/;
/** What a primary that has become a standby answers to a write. */
const READ_ONLY_STATE = '25006';
const KEEPALIVE_MS = 10_000;

/** Connects at the first query, so it succeeds while the server is away. */
export async function openPostgres(url: string): Promise<Database> {
  // The URL holds a password, so no message repeats it.
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new FlowsieveError('bad-usage', 'a database URL looks like postgres://user:password@host:5432/name');
  }
  const { default: pg } = await import('pg');
  const types = new pg.TypeOverrides();
  for (const id of [TypeId.bigint, TypeId.numeric]) types.setTypeParser(id, Number);
  types.setTypeParser(TypeId.bigintArray, (text) => (text === '{}' ? [] : text.slice(1, -1).split(',').map(toNumber)));
  const pool = new pg.Pool({
    connectionString: url,
    fallback_application_name: 'flowsieve',
    max: MAX_CONNECTIONS,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    query_timeout: QUERY_TIMEOUT_MS,
    keepAlive: true,
    keepAliveInitialDelayMillis: KEEPALIVE_MS,
    types,
  });
  // A broken connection also fails the query that uses it. Unheard, these events would end the process.
  pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));

  const explain = (error: unknown): never => {
    const state = error instanceof pg.DatabaseError ? (error.code ?? '') : undefined;
    const isCallersFault =
      state === undefined ? error instanceof TypeError : !UNAVAILABLE_STATES.test(state) && state !== READ_ONLY_STATE;
    if (isCallersFault) throw error;
    const { message, code } = error as NodeJS.ErrnoException;
    throw new FlowsieveError('unavailable', `PostgreSQL: ${message || String(code)}`, error);
  };
  const queryable = (client: Pick<PoolClient, 'query'>): Queryable => ({
    query: async <Row>(sql: string, parameters?: unknown[]) =>
      (await client.query(sql, parameters).catch(explain)).rows as Row[],
    async execute(sql) {
      await client.query(sql).catch(explain);
    },
  });

  return {
    ...queryable(pool),
    async transaction(work) {
      const client = await pool.connect().catch(explain);
      const transaction = queryable(client);
      let isReusable = true;
      try {
        await transaction.execute(BEGIN);
        const result = await work(transaction);
        await transaction.execute('commit');
        return result;
      } catch (error) {
        isReusable = !(error instanceof FlowsieveError && error.code === 'unavailable');
        // Dropping the connection rolls back too.
        if (isReusable) await client.query('rollback').catch(() => (isReusable = false));
        throw error;
      } finally {
        client.release(!isReusable);
      }
    },
    close: () => pool.end(),
  };
}

function toNumber(text: string): number | null {
  return text === 'NULL' ? null : Number(text);
}
