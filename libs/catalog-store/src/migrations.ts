import type { Database, Queryable } from '@flowsieve/database';

/** Append only: a released step is never edited. */
export const MIGRATIONS = [
  `
  -- Rules are only valid as a whole, so each revision is one document in the format of the catalog file.
  create table catalog_revisions (
    revision integer primary key,
    digest text not null,
    document text not null,
    created_at timestamptz not null default now()
  );
  -- Deleted services and applications. The identity is what one must have to come back.
  create table catalog_deleted_ids (id text primary key, identity text not null);
  -- What the settings last asked for, and what that became.
  create table catalog_seeds (kind text primary key, digest text not null, result integer not null);

  create table model_versions (
    version integer generated always as identity primary key,
    digest text not null unique,
    representation text not null,
    application_models text[] not null,
    note text not null,
    manifest bytea not null,
    weights bytea not null,
    created_at timestamptz not null default now()
  );
  -- Weights do not compress.
  alter table model_versions alter weights set storage external;
  -- A stack, whose top is the promoted version.
  create table model_promotions (
    position integer generated always as identity primary key,
    version integer not null references model_versions
  );

  -- A removed probe keeps its row, with no key, so that replicas can read only what has changed.
  create table probes (
    id text primary key,
    scope text not null,
    public_key text,
    change bigint not null unique
  );`,
];

/** "cata" in ASCII. */
const WRITE_LOCK = 0x63617461;

/** Writers on all replicas take turns, so each checks its change against the state that it will change. */
export function exclusively<Result>(
  database: Database,
  work: (transaction: Queryable) => Promise<Result>,
): Promise<Result> {
  return database.transaction(async (transaction) => {
    await transaction.execute(`select pg_advisory_xact_lock(${WRITE_LOCK})`);
    return work(transaction);
  });
}
