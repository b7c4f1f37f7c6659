import type { RpcClient } from '@flowsieve/rpc';
import type { Host } from '@flowsieve/runtime';
import { CatalogFeed } from './feed.ts';

/** A service's feed: it logs, has metrics, and stops with the service. Readiness never depends on it afterwards. */
export async function followCatalog(api: RpcClient, host: Host, cacheDirectory?: string): Promise<CatalogFeed> {
  const { metrics } = host;
  const problems = metrics.counter('catalog_feed_problems_total', 'Failures in following the catalog');
  const feed = await CatalogFeed.connect(api, {
    signal: host.stopping,
    cacheDirectory,
    onProblem({ message }) {
      problems.inc();
      if (!host.stopping.aborted) host.warn('could not follow the catalog; will try again', { cause: message });
    },
  });
  host.onStop(() => feed.close());
  metrics.gaugeOf('catalog_connected', '1 while changes to the catalog arrive', () => Number(feed.isConnected));
  metrics.gaugeOf('catalog_revision', 'The revision of the catalog that this process has', () => feed.current.revision);
  return feed;
}
