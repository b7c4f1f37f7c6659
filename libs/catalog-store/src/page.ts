import { FlowsieveError } from '@flowsieve/errors';

const DEFAULT_PAGE_SIZE = 100;
const MAX_PAGE_SIZE = 1000;

export interface PageRequest {
  pageSize: number;
  pageToken: string;
}

export interface Page<Item> {
  items: Item[];
  nextPageToken: string;
}

/** A token names the last id that was sent, so edits between pages neither repeat nor hide the other items. */
export function pageOf<Item extends { id: string }>(
  items: Iterable<Item>,
  { pageSize, pageToken }: PageRequest,
): Page<Item> {
  const after = Buffer.from(pageToken, 'base64url').toString();
  if (tokenOf(after) !== pageToken) throw new FlowsieveError('bad-input', 'the page token is not one that a list gave');
  const size = Math.min(pageSize || DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE);
  const rest = [...items].filter(({ id }) => id > after).sort((a, b) => (a.id < b.id ? -1 : 1));
  return { items: rest.slice(0, size), nextPageToken: rest.length > size ? tokenOf(rest[size - 1].id) : '' };
}

function tokenOf(id: string): string {
  return Buffer.from(id).toString('base64url');
}
