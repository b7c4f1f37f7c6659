import type { Catalog } from '@flowsieve/catalog';
import { FlowsieveError } from '@flowsieve/errors';
import type { CollectorStatus } from '@flowsieve/flow-export';
import { DEFAULT_SAMPLING, FILE_EXPORT_RATE, MAX_EXPORT_RATE, MAX_SAMPLING } from '@flowsieve/flow-export/limits';
import type { TrackerOptions } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';
import type { Command } from 'commander';
import { integerFrom } from './options.ts';
import { note, reportError } from './terminal.ts';

export interface ExportOptions {
  ipfix?: string[];
  netflow?: string[];
  sflow?: string[];
  sflowSampling: number;
  exportRate: number;
  nameSensitive?: boolean;
}

/** The collectors that `classify` was asked to send to. */
export interface FlowExports {
  /** What the tracker must do for them. */
  trackerOptions: TrackerOptions;
  send(flows: readonly LabelledFlow[]): Promise<void>;
  close(): Promise<void>;
}

const repeated = (text: string, earlier: string[] = []): string[] => [...earlier, text];

export function addExportOptions(command: Command): void {
  command
    .optionsGroup('Export:')
    .option('--ipfix <host:port>', 'send the flows to an IPFIX collector too', repeated)
    .option('--netflow <host:port>', 'the same for NetFlow v9', repeated)
    .option('--sflow <host:port>', 'send sampled packets to an sFlow v5 collector', repeated)
    .option(
      '--sflow-sampling <count>',
      'sample one packet in this many',
      integerFrom(1, MAX_SAMPLING),
      DEFAULT_SAMPLING,
    )
    .option('--export-rate <count>', 'datagrams a second, at most', integerFrom(1, MAX_EXPORT_RATE), FILE_EXPORT_RATE)
    .option('--name-sensitive', 'name sensitive services in exports and in the report');
}

/** Undefined if no export was asked for. */
export async function openExports(options: ExportOptions, catalog: Catalog): Promise<FlowExports | undefined> {
  const { ipfix = [], netflow = [], sflow = [], nameSensitive = false } = options;
  if (ipfix.length + netflow.length + sflow.length === 0) return undefined;
  const { FlowExporter, SflowExporter } = await import('@flowsieve/flow-export');
  const settings = { ...options, ipfix, netflow, sflow, nameSensitive, observationDomain: 1 };
  const samplers = sflow.length > 0 ? [new SflowExporter({ ...settings, isFile: true })] : [];
  const exporters = [new FlowExporter(settings, () => catalog), ...samplers];
  const collectors = exporters.flatMap((exporter) => exporter.collectors);

  await Promise.all(exporters.map((exporter) => exporter.start()));
  const unreachable = collectors.find(({ counters }) => counters.errors > 0);
  if (unreachable) throw failure(unreachable);
  const drain = (): Promise<unknown> => Promise.all(exporters.map((exporter) => exporter.drain()));
  return {
    trackerOptions: { observers: samplers },
    async send(flows) {
      // The last batch leaves while the next is read.
      await drain();
      for (const exporter of exporters) exporter.send(flows);
    },
    async close() {
      await drain();
      await Promise.all(exporters.map((exporter) => exporter.stop()));
      collectors.forEach(report);
    },
  };
}

function failure({ protocol, collector, counters }: CollectorStatus): FlowsieveError {
  const cause = counters.lastError ?? `${counters.droppedRecords} records found the queue full; raise --export-rate`;
  return new FlowsieveError('unavailable', `--${protocol} ${collector}: ${cause}`);
}

function report(status: CollectorStatus): void {
  const { protocol, collector, counters } = status;
  if (counters.errors + counters.droppedRecords > 0) reportError(failure(status));
  else note(`--${protocol} ${collector}: sent ${counters.sentRecords} ${protocol === 'sflow' ? 'samples' : 'records'}`);
}
