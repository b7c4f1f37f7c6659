import type { Catalog } from '@flowsieve/catalog';
import { checkCatalog, documentOf } from '@flowsieve/catalog/document';
import { catalogToMessage } from '@flowsieve/catalog/messages';
import type { Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import * as api from '@flowsieve/proto/catalog';
import { digestOf, fingerprintOf } from './digest.ts';
import { APPLICATIONS } from './entries/applications.ts';
import { type Collection, type Entry, normalId } from './entries/collection.ts';
import { RULES } from './entries/rules.ts';
import { SERVICES } from './entries/services.ts';

/** One revision of the catalog. It never changes. */
export class Snapshot {
  readonly revision: number;
  readonly catalog: Catalog;
  readonly message: api.Catalog;
  /** As it is stored. */
  readonly document: string;
  readonly digest: string;
  private readonly indexes = new Map<string, Map<string, Entry>>();

  constructor(revision: number, catalog: Catalog, document = JSON.stringify(documentOf(catalog))) {
    this.revision = revision;
    this.catalog = catalog;
    this.message = catalogToMessage(catalog);
    this.document = document;
    this.digest = digestOf(document);
  }

  /** By id. An etag is made from the content, so an entry's changes only when that entry does. */
  entries<Item extends Entry>(collection: Collection<Item>): ReadonlyMap<string, Item> {
    const index =
      this.indexes.get(collection.noun) ??
      new Map(collection.list(this.message).map((item) => [item.id, { ...item, etag: fingerprintOf(item) }]));
    this.indexes.set(collection.noun, index);
    return index as Map<string, Item>;
  }

  /** With an etag, only if the entry still has it. */
  get<Item extends Entry>(collection: Collection<Item>, id: string, etag = ''): Item {
    const item = this.entries(collection).get(normalId(id));
    if (!item) throw new FlowsieveError('not-found', `there is no ${collection.noun} "${id}"`);
    if (etag === '' || etag === item.etag) return item;
    throw new FlowsieveError(
      'conflict',
      `the ${collection.noun} ${item.id} has changed since it was read: read it again`,
    );
  }

  changesSince(old: Snapshot): api.Change[] {
    const changesOf = <Item extends Entry>(collection: Collection<Item>): api.Change[] => {
      const [before, after] = [old.entries(collection), this.entries(collection)];
      const { KIND_CREATED, KIND_UPDATED, KIND_DELETED } = api.Change_Kind;
      const deleted = [...before.values()].filter(({ id }) => !after.has(id));
      const written = [...after.values()].filter(({ id, etag }) => before.get(id)?.etag !== etag);
      return [...deleted, ...written].map((item) => ({
        kind: after.has(item.id) ? (before.has(item.id) ? KIND_UPDATED : KIND_CREATED) : KIND_DELETED,
        [collection.noun]: item,
      }));
    };
    return [...changesOf(SERVICES), ...changesOf(APPLICATIONS), ...changesOf(RULES)];
  }
}

export const EMPTY_SNAPSHOT = new Snapshot(0, { services: [], applications: [], echPublicNames: [] });

/** The newest revision, which is `known` itself if that is still it. */
export async function readNewest(database: Queryable, known: Snapshot): Promise<Snapshot> {
  const rows = await database.query<{ revision: number; digest: string }>(
    'select revision, digest from catalog_revisions order by revision desc limit 1',
  );
  const newest = rows.at(0) ?? EMPTY_SNAPSHOT;
  if (newest.revision === known.revision && newest.digest === known.digest) return known;
  return readRevision(database, newest.revision);
}

export async function readRevision(database: Queryable, revision: number): Promise<Snapshot> {
  const rows = await database.query<{ document: string }>(
    'select document from catalog_revisions where revision = $1::bigint',
    [revision],
  );
  const document = rows.at(0)?.document;
  if (document === undefined) throw new FlowsieveError('not-found', `revision ${revision} of the catalog is not kept`);
  return new Snapshot(revision, checkCatalog(JSON.parse(document)), document);
}
