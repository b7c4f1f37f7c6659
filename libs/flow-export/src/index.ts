export type { CollectorStatus } from './exporter.ts';
export { FlowExporter } from './ipfix/flow-exporter.ts';
export { SflowExporter } from './sflow/sflow-exporter.ts';
