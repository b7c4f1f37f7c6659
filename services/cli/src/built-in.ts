import { readFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import type { Catalog } from '@flowsieve/catalog';
import { type ModelSet, readModelSet } from '@flowsieve/models';

// The build puts the built-in catalog and models beside the bundle.

export async function loadCatalog(path: string | undefined): Promise<Catalog> {
  if (path === undefined)
    return JSON.parse(await readFile(new URL('catalog.json', import.meta.url), 'utf8')) as Catalog;
  const { readCatalog } = await import('@flowsieve/catalog/file');
  return readCatalog(path);
}

export function loadModels(directory: string | undefined): Promise<ModelSet> {
  return readModelSet(directory ?? fileURLToPath(new URL('models', import.meta.url)));
}
