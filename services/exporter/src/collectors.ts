import type { Catalog } from '@flowsieve/catalog';
import { followCatalog } from '@flowsieve/catalog-client';
import { FlowExporter } from '@flowsieve/flow-export';
import type { LabelledFlow } from '@flowsieve/models';
import type { Given, Host } from '@flowsieve/runtime';
import { addressedOnly } from './addressed.ts';
import type { Settings } from './settings.ts';

type CatalogSources = Given<{ catalogApi: 'optional'; builtIn: 'required' }>;

/** Returns the function that queues flows for the IPFIX and NetFlow collectors. It never waits for one. */
export async function exportFlows(
  settings: Settings,
  sources: CatalogSources,
  host: Host,
): Promise<(flows: readonly LabelledFlow[]) => void> {
  const { metrics } = host;
  const exporter = new FlowExporter(settings, await currentCatalog(sources, host));
  await exporter.start();
  host.onStop(() => exporter.stop());
  for (const { protocol, collector, counters } of exporter.collectors) {
    const labels = { protocol, collector };
    metrics.counterOf('export_sent_records_total', 'Records sent to a collector', () => counters.sentRecords, labels);
    metrics.counterOf(
      'export_dropped_records_total',
      'Records that were not sent',
      () => counters.droppedRecords,
      labels,
    );
    metrics.counterOf('export_errors_total', 'Failed look-ups and sends, and refusals', () => counters.errors, labels);
  }
  const addressed = addressedOnly('collectors', host);
  const errorsSeen = exporter.collectors.map(() => 0);
  return (flows) => {
    exporter.send(addressed(flows));
    exporter.collectors.forEach(({ protocol, collector, counters }, index) => {
      if (counters.errors > errorsSeen[index])
        host.warn(`could not send to ${collector}`, { protocol, cause: counters.lastError });
      errorsSeen[index] = counters.errors;
    });
  };
}

/** Reports bring their labels. The catalog only adds the applications' names for people. */
async function currentCatalog({ catalogApi, builtIn }: CatalogSources, host: Host): Promise<() => Catalog> {
  if (catalogApi) {
    const feed = await followCatalog(catalogApi, host);
    return () => feed.current.catalog;
  }
  const catalog = await builtIn.catalog();
  return () => catalog;
}
