export { createFlowPrinter, FLOW_FORMATS, type FlowFormat } from './flow-printer.ts';
export { byteSize, percent, textTable } from './text-table.ts';
export { CSV } from './row-printer.ts';
