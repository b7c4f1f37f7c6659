import { applicationPath, type Catalog } from '@flowsieve/catalog';
import type { Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import { Snapshot } from './snapshot.ts';

/** Thirty times the built-in catalog, and small enough that its export is within the limit for a file. */
const MAX_DOCUMENT_BYTES = 2 << 20;
const KEPT_REVISIONS = 50;

export interface WriteOptions {
  /** Lets deleted ids come back. */
  restore?: boolean;
  /** Checks, and writes nothing. */
  dryRun?: boolean;
}

/** Makes `catalog` the revision after `base`, unless they are the same. The caller holds the write lock. */
export async function writeRevision(
  transaction: Queryable,
  base: Snapshot,
  catalog: Catalog,
  { restore = false, dryRun = false }: WriteOptions,
): Promise<Snapshot> {
  const next = new Snapshot(base.revision + 1, catalog);
  if (next.digest === base.digest && base.revision > 0) return base;
  const size = Buffer.byteLength(next.document);
  if (size > MAX_DOCUMENT_BYTES) {
    throw new FlowsieveError(
      'limit',
      `the catalog takes ${size} bytes as JSON, and the limit is ${MAX_DOCUMENT_BYTES}`,
    );
  }
  const [before, after] = [identitiesOf(base.catalog), identitiesOf(catalog)];
  await refuseReuse(transaction, new Map([...after].filter(([id]) => !before.has(id))), restore);
  if (dryRun) return next;

  const deleted = [...before].filter(([id]) => !after.has(id));
  await transaction.query(
    `insert into catalog_deleted_ids select * from unnest($1::text[], $2::text[])
     on conflict (id) do update set identity = excluded.identity`,
    [deleted.map(([id]) => id), deleted.map(([, identity]) => identity)],
  );
  await transaction.query('insert into catalog_revisions (revision, digest, document) values ($1, $2, $3)', [
    next.revision,
    next.digest,
    next.document,
  ]);
  await transaction.query('delete from catalog_revisions where revision <= $1', [next.revision - KEPT_REVISIONS]);
  return next;
}

/** Old probes, models and bills go on using an id after its deletion, so it must never come to mean something else. */
async function refuseReuse(transaction: Queryable, added: Map<string, string>, restore: boolean): Promise<void> {
  const deleted = await transaction.query<{ id: string; identity: string }>(
    'select id, identity from catalog_deleted_ids where id = any($1::text[]) order by id',
    [[...added.keys()]],
  );
  for (const { id, identity } of deleted) {
    if (restore && added.get(id) === identity) continue;
    const remedy = `Choose another id or, if this is the same thing, use restore and the ${identity}`;
    throw new FlowsieveError('precondition', `${id} was deleted, and an id is never reused. ${remedy}`);
  }
}

function identitiesOf({ services, applications }: Catalog): Map<string, string> {
  return new Map([
    ...services.map((service) => [service.id, `class "${service.class}"`] as const),
    ...applications.map((application) => [applicationPath(application), `name "${application.name}"`] as const),
  ]);
}
