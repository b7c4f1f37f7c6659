import type { LabelledFlow } from '@flowsieve/models';
import { CSV, NDJSON, RowPrinter } from './row-printer.ts';
import { Summary } from './summary.ts';

export const FLOW_FORMATS = ['table', 'ndjson', 'csv'] as const;
export type FlowFormat = (typeof FLOW_FORMATS)[number];

/** Turns batches of flows into text. The caller writes what each call returns before it makes the next. */
export interface FlowPrinter {
  add(capture: string, flows: readonly LabelledFlow[]): Buffer | string;
  finish(): Buffer | string;
}

export function createFlowPrinter(format: FlowFormat): FlowPrinter {
  return format === 'table' ? new Summary() : new RowPrinter(format === 'csv' ? CSV : NDJSON);
}
