import type { FlowReport, PacketObserver } from '@flowsieve/flows';
import type { Host } from '@flowsieve/runtime';
import { type ModelSource, serveServiceLevel, startBackend } from '@flowsieve/serving';
import { startMarking } from './marking.ts';
import type { Settings } from './settings.ts';

/** Something that the probe does with its reports itself, with its own copy of the service model. */
export interface LocalUse {
  observers: readonly PacketObserver[];
  take(reports: readonly FlowReport[]): void;
}

/** Marking comes first, since sFlow tells of the mark. */
export async function startLocalUses(settings: Settings, models: ModelSource, host: Host): Promise<LocalUse[]> {
  const marking = await startMarking(settings, { ...models, interfaceName: settings.interface }, host);
  const uses = marking ? [{ observers: marking.trackerOptions.observers, take: marking.mark.bind(marking) }] : [];
  return settings.sflow.length > 0 ? [...uses, await startSflow(settings, models, host)] : uses;
}

async function startSflow(settings: Settings, models: ModelSource, host: Host): Promise<LocalUse> {
  const { SflowExporter } = await import('@flowsieve/flow-export');
  const backend = await startBackend({ backend: 'wasm', requireGpu: false }, host);
  const level = await serveServiceLevel(models, backend, host);
  const sflow = new SflowExporter(settings);
  await sflow.start();
  host.onStop(() => sflow.stop());
  for (const { collector, counters } of sflow.collectors) {
    const { metrics } = host;
    metrics.counterOf('sflow_samples_total', 'Samples sent', () => counters.sentRecords, { collector });
    metrics.counterOf('sflow_dropped_samples_total', 'Samples not sent', () => counters.droppedRecords, { collector });
  }
  return {
    observers: [sflow],
    take(reports) {
      sflow.send(level.label(reports));
    },
  };
}
