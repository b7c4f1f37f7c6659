import { textTable } from '@flowsieve/export';
import { print, printJson } from './terminal.ts';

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
  const rows = items.map((item) => Object.values(columns).map((cell) => cell(item)));
  const heads = Object.keys(columns);
  return print(textTable([heads, ...rows], 'l'.repeat(heads.length)));
}
