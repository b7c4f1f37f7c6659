import type { LabelledFlow } from '@flowsieve/models';
import { type Address, protocolName } from '@flowsieve/packets';

/** A `word` needs no escaping, a `text` does, and a `number` is already written out. Times are in microseconds. */
export type Column = { name: string } & (
  | { kind: 'word' | 'text' | 'number'; cell: (flow: LabelledFlow) => string | null }
  | { kind: 'integer' | 'time'; cell: (flow: LabelledFlow) => number }
  | { kind: 'address'; cell: (flow: LabelledFlow) => Address }
);

/** What follows the capture's name in each row. */
export const FLOW_COLUMNS: Column[] = [
  { name: 'protocol', kind: 'word', cell: ({ report }) => protocolName(report.protocol) },
  { name: 'client', kind: 'address', cell: ({ report }) => report.client },
  { name: 'client_port', kind: 'integer', cell: ({ report }) => report.clientPort },
  { name: 'server', kind: 'address', cell: ({ report }) => report.server },
  { name: 'server_port', kind: 'integer', cell: ({ report }) => report.serverPort },
  { name: 'start', kind: 'time', cell: ({ report }) => report.start },
  { name: 'end', kind: 'time', cell: ({ report }) => report.end },
  { name: 'packets', kind: 'integer', cell: ({ report }) => report.packetsUp + report.packetsDown },
  { name: 'bytes', kind: 'integer', cell: ({ report }) => report.bytesUp + report.bytesDown },
  { name: 'server_name', kind: 'text', cell: ({ report }) => report.serverName },
  { name: 'class', kind: 'word', cell: ({ service }) => service && service.class },
  { name: 'service', kind: 'word', cell: ({ service }) => service && service.id },
  { name: 'application', kind: 'word', cell: ({ application }) => application },
  {
    name: 'confidence',
    kind: 'number',
    cell: ({ confidence }) => (confidence === null ? null : String(Math.round(confidence * 1000) / 1000)),
  },
  { name: 'basis', kind: 'word', cell: ({ basis }) => basis },
  { name: 'dscp', kind: 'number', cell: ({ service }) => service && String(service.dscp) },
  { name: 'application_basis', kind: 'word', cell: ({ applicationBasis }) => applicationBasis },
  { name: 'bytes_up', kind: 'integer', cell: ({ report }) => report.bytesUp },
  { name: 'bytes_down', kind: 'integer', cell: ({ report }) => report.bytesDown },
  { name: 'subscriber', kind: 'word', cell: ({ report }) => report.subscriber },
];
