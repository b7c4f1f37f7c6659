import type { Catalog } from '@flowsieve/proto/catalog';

export interface Entry {
  id: string;
  etag: string;
}

/** One kind of entry. Its changes go to a draft, which is checked as a whole afterwards. */
export interface Collection<Item extends Entry> {
  noun: 'service' | 'application' | 'rule';
  list(catalog: Catalog): Item[];
  /** The item under the id that the catalog would give it, and with the defaults for what it leaves out. */
  complete(item: Item): Item;
  /** `old` with the fields that `patch` gives. */
  merge(old: Item, patch: Item): Item;
  /** Adds the item, or puts it in the place of `old`. */
  put(draft: Catalog, item: Item, old?: Item): void;
  remove(draft: Catalog, item: Item, options: { force?: boolean }): void;
}

export function normalId(written: string): string {
  return written
    .toLowerCase()
    .split('/')
    .map((part) => part.trim())
    .join('/');
}

export function putById<Item extends Entry>(items: Item[], item: Item): void {
  const index = items.findIndex(({ id }) => id === item.id);
  items[index < 0 ? items.length : index] = item;
}
