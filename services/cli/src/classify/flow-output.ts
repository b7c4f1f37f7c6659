import type { Catalog } from '@flowsieve/catalog';
import { createFlowPrinter, type FlowFormat } from '@flowsieve/export';
import type { FlowReport } from '@flowsieve/flows';
import { type BackendChoice, type LabelledFlow, Labeller, loadBackend, type ModelSet } from '@flowsieve/models';

export interface OutputSettings {
  catalog: Catalog;
  models: ModelSet;
  backend: BackendChoice;
  format: FlowFormat;
  quality: boolean;
}

/** The text is valid until the promise settles. */
export type Write = (text: Uint8Array | string) => Promise<void> | void;

/** Labels reports, and writes their rows or their summary. */
export interface FlowOutput {
  add(capture: string, reports: FlowReport[]): Promise<void>;
  finish(): Promise<void>;
}

/** `onFlows` gets each batch before it is written. */
export async function openOutput(
  { catalog, models, backend, format, quality }: OutputSettings,
  write: Write,
  onFlows?: (flows: LabelledFlow[]) => Promise<void>,
): Promise<FlowOutput> {
  const labeller = new Labeller(await loadBackend(backend), models, catalog);
  const printer = createFlowPrinter(format, quality);
  return {
    async add(capture, reports) {
      const flows = labeller.label(reports);
      await onFlows?.(flows);
      await write(printer.add(capture, flows));
    },
    async finish() {
      await write(printer.finish());
    },
  };
}
