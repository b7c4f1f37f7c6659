import type { LabelledFlow } from '@flowsieve/models';
import { protocolName } from '@flowsieve/packets';
import { formatTime } from './time.ts';

export const FLOW_COLUMNS = [
  'capture',
  'protocol',
  'client',
  'client_port',
  'server',
  'server_port',
  'start',
  'end',
  'packets',
  'bytes',
  'server_name',
  'class',
  'service',
  'application',
  'confidence',
  'basis',
  'dscp',
  'application_basis',
  'bytes_up',
  'bytes_down',
  'subscriber',
] as const;

export type Cell = string | number | null;
export type FlowRow = Record<(typeof FLOW_COLUMNS)[number], Cell>;

/** The keys are in the order of `FLOW_COLUMNS`. */
export function flowRow(capture: string, flow: LabelledFlow): FlowRow {
  const { report, service, confidence } = flow;
  return {
    capture,
    protocol: protocolName(report.protocol),
    client: report.client,
    client_port: report.clientPort,
    server: report.server,
    server_port: report.serverPort,
    start: formatTime(report.start),
    end: formatTime(report.end),
    packets: report.packetsUp + report.packetsDown,
    bytes: report.bytesUp + report.bytesDown,
    server_name: report.serverName,
    class: service?.class ?? null,
    service: service?.id ?? null,
    application: flow.application,
    confidence: confidence === null ? null : Math.round(confidence * 1000) / 1000,
    basis: flow.basis,
    dscp: service?.dscp ?? null,
    application_basis: flow.applicationBasis,
    bytes_up: report.bytesUp,
    bytes_down: report.bytesDown,
    subscriber: report.subscriber,
  };
}
