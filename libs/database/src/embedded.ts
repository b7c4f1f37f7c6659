import { join } from 'node:path';
import type { Transaction } from '@electric-sql/pglite';
import { FlowsieveError } from '@flowsieve/errors';
import { type Database, type Queryable, TypeId } from './database.ts';
import { lockDirectory } from './directory-lock.ts';

/** PostgreSQL in this process (PGlite), kept in `directory` or else in memory. */
export async function openEmbedded(directory: string | undefined): Promise<Database> {
  const unlock = directory === undefined ? undefined : await lockDirectory(directory);
  const { PGlite } = await import('@electric-sql/pglite');
  const engine = await PGlite.create({
    // The scheme keeps a folder's name from being read as another kind of storage.
    dataDir: directory === undefined ? undefined : `file://${join(directory, 'postgres')}`,
    parsers: {
      [TypeId.bigint]: Number,
      [TypeId.numeric]: Number,
      [TypeId.bytea]: (text) => Buffer.from(text.slice('\\x'.length), 'hex'),
    },
    // PGlite's own makes a string for each byte, and model sets are megabytes.
    serializers: { [TypeId.bytea]: (bytes: Uint8Array) => `\\x${Buffer.from(bytes).toString('hex')}` },
  }).catch(async (error: unknown) => {
    await unlock?.();
    const cause = error instanceof Error ? error.message : 'its files are damaged';
    throw new FlowsieveError('bad-input', `${directory ?? 'memory'}: the database does not open: ${cause}`, error);
  });

  return {
    ...queryable(engine),
    transaction: (work) => engine.transaction((transaction) => work(queryable(transaction))),
    async close() {
      await engine.close();
      await unlock?.();
    },
  };
}

function queryable(engine: Pick<Transaction, 'query' | 'exec'>): Queryable {
  return {
    query: async <Row>(sql: string, parameters?: unknown[]) => (await engine.query<Row>(sql, parameters)).rows,
    async execute(sql) {
      await engine.exec(sql);
    },
  };
}
