import type { Catalog } from '@flowsieve/catalog';
import { catalogFromMessage } from '@flowsieve/catalog/messages';
import { FlowsieveError } from '@flowsieve/errors';
import type * as api from '@flowsieve/proto/catalog';
import type { Collection, Entry } from './entries/collection.ts';
import type { Replica } from './replica.ts';
import { type WriteOptions, writeRevision } from './revisions.ts';
import { readNewest, readRevision, type Snapshot } from './snapshot.ts';

interface Written<Item> {
  item: Item;
  revision: number;
}

/** Changes the catalog. Each change applies to the newest revision, whichever replica wrote that. */
export class CatalogEditor {
  private readonly replica: Replica;

  constructor(replica: Replica) {
    this.replica = replica;
  }

  create<Item extends Entry>(
    collection: Collection<Item>,
    given: Item,
    options: WriteOptions = {},
  ): Promise<Written<Item>> {
    return this.put(collection, options, () => ({ item: collection.complete(given) }));
  }

  /** `prepare` changes the entry before the patch's fields are set on it. */
  update<Item extends Entry>(
    collection: Collection<Item>,
    patch: Item,
    prepare = (old: Item): Item => old,
  ): Promise<Written<Item>> {
    return this.put(collection, {}, (base) => {
      const old = base.get(collection, patch.id, patch.etag);
      return { old, item: collection.merge(prepare(old), patch) };
    });
  }

  async delete<Item extends Entry>(
    collection: Collection<Item>,
    request: Entry & { force?: boolean },
  ): Promise<{ revision: number }> {
    const { next } = await this.write({}, (base) => {
      const draft = structuredClone(base.message);
      collection.remove(draft, base.get(collection, request.id, request.etag), request);
      return catalogFromMessage(draft);
    });
    return { revision: next.revision };
  }

  async replace(
    catalog: Catalog,
    options: WriteOptions & { expectedRevision?: number } = {},
  ): Promise<api.ImportCatalogResponse> {
    const { base, next } = await this.write(options, ({ revision }) => {
      if ((options.expectedRevision ?? revision) === revision) return catalog;
      throw new FlowsieveError('conflict', `the catalog has changed: it is now at revision ${revision}`);
    });
    return { revision: (options.dryRun ? base : next).revision, changes: next.changesSince(base) };
  }

  /** Revision 0 stands for the newest. */
  async read(revision = 0): Promise<Snapshot> {
    return revision === 0 ? (await this.replica.fresh()).snapshot : readRevision(this.replica.database, revision);
  }

  private async put<Item extends Entry>(
    collection: Collection<Item>,
    options: WriteOptions,
    decide: (base: Snapshot) => { item: Item; old?: Item },
  ): Promise<Written<Item>> {
    let id = '';
    const { next } = await this.write(options, (base) => {
      const { item, old } = decide(base);
      id = item.id;
      if (id !== old?.id && base.entries(collection).has(id)) {
        throw new FlowsieveError('exists', `the ${collection.noun} ${id} exists already`);
      }
      const draft = structuredClone(base.message);
      collection.put(draft, item, old);
      return catalogFromMessage(draft);
    });
    return { item: next.get(collection, id), revision: next.revision };
  }

  private write(options: WriteOptions, edit: (base: Snapshot) => Catalog): Promise<{ base: Snapshot; next: Snapshot }> {
    return this.replica.write(
      async (transaction) => {
        const base = await readNewest(transaction, this.replica.current.snapshot);
        return { base, next: await writeRevision(transaction, base, edit(base), options) };
      },
      ({ base, next }) => (options.dryRun ? base : next),
    );
  }
}
