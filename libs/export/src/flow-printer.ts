import type { LabelledFlow } from '@flowsieve/models';
import { QualitySummary } from './quality-summary.ts';
import { CSV, NDJSON, RowPrinter } from './row-printer.ts';
import { Summary } from './summary.ts';

export const FLOW_FORMATS = ['table', 'ndjson', 'csv'] as const;
export type FlowFormat = (typeof FLOW_FORMATS)[number];

/** Turns batches of flows into text. The caller writes what each call returns before it makes the next. */
export interface FlowPrinter {
  add(capture: string, flows: readonly LabelledFlow[]): Buffer | string;
  finish(): Buffer | string;
}

export function createFlowPrinter(format: FlowFormat, withQuality: boolean = false): FlowPrinter {
  if (format !== 'table') return new RowPrinter(format === 'csv' ? CSV : NDJSON, withQuality);
  const summary = new Summary();
  if (!withQuality) return summary;
  const quality = new QualitySummary();
  return {
    add(capture, flows) {
      quality.add(flows);
      return summary.add(capture, flows);
    },
    finish: () => `${summary.finish()}\n${quality.finish()}`,
  };
}
