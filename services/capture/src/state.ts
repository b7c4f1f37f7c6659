import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { followCatalog } from '@flowsieve/catalog-client';
import { lockDirectory } from '@flowsieve/database/directory-lock';
import type { Host, Resources } from '@flowsieve/runtime';
import { FallbackFeed, type Feed } from '@flowsieve/serving';
import { type Settings, stateDirectory } from './settings.ts';
import type { Source } from './source.ts';

/** Live traffic does not wait, so after this the built-in catalog and models serve until the operator's arrive. */
export const CATALOG_WAIT_MILLISECONDS = 5000;

/** A folder for each probe, shard and interface, so that several can run on one machine. A file needs none. */
export async function openStateFolder(
  settings: Settings,
  source: Source,
  probeId: string | undefined,
  host: Host,
): Promise<string | undefined> {
  if (source.kind === 'file') return undefined;
  const parts = [probeId, settings.interface, settings.shard.replace('/', 'of')].filter(Boolean);
  const folder = join(stateDirectory(settings), encodeURIComponent(`capture-${parts.join('-')}`));
  host.onStop(await lockDirectory(folder));
  return folder;
}

export async function openFeed(
  { catalogApi, builtIn }: Pick<Resources, 'builtIn'> & Partial<Resources>,
  stateFolder: string | undefined,
  host: Host,
): Promise<Feed> {
  const feed = new FallbackFeed(await builtIn.catalog());
  if (!catalogApi) return feed;
  const following = followCatalog(catalogApi, host, stateFolder && join(stateFolder, 'catalog'));
  const adopted = following.then(feed.adopt.bind(feed));
  await (stateFolder ? Promise.race([adopted, sleep(CATALOG_WAIT_MILLISECONDS, undefined, { ref: false })]) : adopted);
  adopted.catch(host.fail);
  return feed;
}
