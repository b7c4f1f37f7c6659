import type { SflowExporter } from '@flowsieve/flow-export';
import type { FlowReport, PacketObserver } from '@flowsieve/flows';
import type { Host } from '@flowsieve/runtime';
import { type ModelSource, serveServiceLevel, startBackend } from '@flowsieve/serving';
import { startMarking } from './marking.ts';
import type { Settings } from './settings.ts';

/** What the probe does with its reports itself, after its own copy of the service model has labelled them. */
export interface LocalUses {
  observers: readonly PacketObserver[];
  take(reports: readonly FlowReport[]): void;
}

/** Undefined if there are none, and then no model is loaded. */
export async function startLocalUses(
  settings: Settings,
  models: ModelSource,
  host: Host,
): Promise<LocalUses | undefined> {
  const marker = await startMarking(settings, host);
  const sflow = settings.sflow.length > 0 ? await startSflow(settings, host) : undefined;
  if (!marker && !sflow) return undefined;
  const backend = await startBackend({ backend: 'wasm', requireGpu: false }, host);
  const level = await serveServiceLevel(models, backend, host);
  return {
    observers: [marker, sflow].filter((observer) => observer !== undefined),
    take(reports) {
      // A flow that has ended needs no mark.
      const flows = level.label(sflow ? reports : reports.filter(({ kind }) => kind !== 'final'));
      // Marking comes first, since sFlow tells of the mark.
      marker?.apply(flows);
      sflow?.send(flows);
    },
  };
}

async function startSflow(settings: Settings, host: Host): Promise<SflowExporter> {
  const { SflowExporter } = await import('@flowsieve/flow-export');
  const sflow = new SflowExporter(settings);
  sflow.onError = ({ protocol, collector, counters }) => {
    host.warn(`could not send to ${collector}`, { protocol, cause: counters.lastError });
  };
  await sflow.start();
  host.onStop(() => sflow.stop());
  for (const { protocol, collector, counters } of sflow.collectors) {
    const { metrics } = host;
    metrics.counterOf('sflow_samples_total', 'Samples sent', () => counters.sentRecords, { collector });
    metrics.counterOf('sflow_dropped_samples_total', 'Samples not sent', () => counters.droppedRecords, { collector });
    const labels = { protocol, collector };
    metrics.counterOf('export_errors_total', 'Failed look-ups and sends, and refusals', () => counters.errors, labels);
  }
  return sflow;
}
