import { runsWithin } from '@flowsieve/bus';
import type { Catalog } from '@flowsieve/catalog';
import { followCatalog } from '@flowsieve/catalog-client';
import { FlowExporter } from '@flowsieve/flow-export';
import type { LabelledFlow } from '@flowsieve/models';
import type { Given, Host } from '@flowsieve/runtime';
import { addressedOnly } from './addressed.ts';
import type { Settings } from './settings.ts';

/** Fits a collector's queue. */
const FLOWS_PER_WAIT = 10_000;

type CatalogSources = Given<{ catalogApi: 'optional'; builtIn: 'required' }>;

/** Returns the function that queues flows for the IPFIX and NetFlow collectors. */
export async function exportFlows(
  settings: Settings,
  sources: CatalogSources,
  host: Host,
): Promise<(flows: readonly LabelledFlow[]) => Promise<void>> {
  const { metrics } = host;
  const exporter = new FlowExporter(settings, await currentCatalog(sources, host));
  exporter.onError = ({ protocol, collector, counters }) => {
    host.warn(`could not send to ${collector}`, { protocol, cause: counters.lastError });
  };
  let droppedBefore = 0;
  const warnOfDrops = (message: string): void => {
    const dropped = exporter.collectors.reduce((sum, { counters }) => sum + counters.droppedRecords, 0);
    if (dropped > droppedBefore) host.warn(message, { droppedSinceStart: dropped });
    droppedBefore = dropped;
  };
  await exporter.start();
  host.onStop(async () => {
    await exporter.stop();
    warnOfDrops('stopped before all records were sent');
  });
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
  return async (flows) => {
    for (const run of runsWithin(addressed(flows), FLOWS_PER_WAIT, () => 1)) {
      exporter.send(run);
      if (settings.exportWait) await exporter.drain(host.stopping);
    }
    warnOfDrops('records were not sent; see --export-rate and --export-wait');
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
