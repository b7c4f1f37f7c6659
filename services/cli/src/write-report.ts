import { readFile, writeFile } from 'node:fs/promises';
import { namingFile } from '@flowsieve/errors';
import { type Page, renderPage } from '@flowsieve/html-report';
import { note } from './terminal.ts';

const NAMED_SOURCES = 3;

/** The build puts the page's script and style sheet beside the bundle. */
export async function writeReport(path: string, page: Page): Promise<void> {
  const [script, style] = await Promise.all(
    ['report.js', 'report.css'].map((name) => readFile(new URL(name, import.meta.url), 'utf8')),
  );
  await namingFile(path, () => writeFile(path, renderPage(page, { script, style })));
  if (process.stderr.isTTY) note(`wrote ${path}`);
}

/** What a report says that it was made from. */
export function sourceNames(paths: readonly string[]): string {
  const names = paths.slice(0, NAMED_SOURCES).map((path) => (path === '-' ? 'standard input' : path));
  return names.join(', ') + (paths.length > names.length ? ` and ${paths.length - names.length} more` : '');
}
