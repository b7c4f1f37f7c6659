import { print, printJson } from './terminal.ts';
import { formatRows } from './views/rows.ts';

export interface ListOptions {
  format: 'table' | 'json';
}

const PAGE_SIZE = 1000;

export async function allPages<Response extends { nextPageToken: string }, Item>(
  fetch: (request: { pageSize: number; pageToken: string }) => Promise<Response>,
  itemsOf: (response: Response) => Item[],
): Promise<Item[]> {
  const items: Item[] = [];
  let pageToken = '';
  do {
    const response = await fetch({ pageSize: PAGE_SIZE, pageToken });
    items.push(...itemsOf(response));
    pageToken = response.nextPageToken;
  } while (pageToken);
  return items;
}

export function printList<Item>(
  items: Item[],
  { format }: ListOptions,
  columns: Record<string, (item: Item) => string | number>,
): Promise<void> {
  if (format === 'json') return printJson(items);
  const texts = Object.entries(columns).map(([name, value]) => ({ name, value, isText: true }));
  return print(formatRows(items, texts, 'table'));
}
