import type { LabelledFlow } from '@flowsieve/models';
import { csvFormatValue } from 'd3-dsv';
import { FLOW_COLUMNS, flowRow } from './flow-row.ts';
import { Summary } from './summary.ts';

export const FLOW_FORMATS = ['table', 'ndjson', 'csv'] as const;
export type FlowFormat = (typeof FLOW_FORMATS)[number];

/** Turns batches of flows into text. The caller writes what each call returns. */
export interface FlowPrinter {
  add(capture: string, flows: readonly LabelledFlow[]): string;
  finish(): string;
}

export function createFlowPrinter(format: FlowFormat): FlowPrinter {
  if (format === 'table') return new Summary();
  return format === 'csv' ? new CsvPrinter() : ndjsonPrinter;
}

const ndjsonPrinter: FlowPrinter = {
  add: (capture, flows) => flows.map((flow) => `${JSON.stringify(flowRow(capture, flow))}\n`).join(''),
  finish: () => '',
};

class CsvPrinter implements FlowPrinter {
  private header = `${FLOW_COLUMNS.join(',')}\n`;

  add(capture: string, flows: readonly LabelledFlow[]): string {
    // A lone dash is standard input, and no formula.
    const captureCell = capture === '-' ? capture : textCell(capture);
    let text = this.finish();
    for (const flow of flows) {
      // The other cells are numbers, addresses and validated ids.
      const row = flowRow(captureCell, flow);
      if (flow.report.serverName !== null) row.server_name = textCell(flow.report.serverName);
      text += `${Object.values(row).join(',')}\n`;
    }
    return text;
  }

  finish(): string {
    const { header } = this;
    this.header = '';
    return header;
  }
}

/** Keeps a spreadsheet from taking the text for a formula, also one that splits cells at semicolons. */
function textCell(text: string): string {
  return csvFormatValue(text.replace(/(^|;)(?=[\s"]*[=+@-])/g, "$1'"));
}
