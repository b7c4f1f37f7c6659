import type { FlowReport } from '@flowsieve/flows';
import { Origin, Report } from '@flowsieve/proto/reports';
import { type CarriedFlow, fromMessage } from '@flowsieve/reports';

/** What the trainer keeps of a flow: no address, port, name or payload. */
export interface KeptFlow {
  /** The same for every report of the flow. */
  id: string;
  scope: string;
  subscriber: string;
  /** From a rule or an administrator. Null for an unknown flow. */
  service: string | null;
  application: string | null;
  /** Microseconds, by the probe's clock. */
  start: number;
  end: number;
  bytesUp: number;
  bytesDown: number;
  /** Milliseconds, by the trainer's clock. */
  keptAt: number;
  /** A `Report` with only its windows. Encoded, it takes a fifth of the memory, and holds on to no Kafka batch. */
  windows: Uint8Array;
}

const NO_ORIGIN = Origin.create();
const EMPTY_REPORT = Report.create();

export function labelOf({ service, application }: KeptFlow): string {
  return [service, application].filter((part) => part !== null).join('/');
}

export function idOf({ subscriber, protocol, start }: FlowReport): string {
  return `${start} ${protocol} ${subscriber ?? ''}`;
}

export function packWindows({ message }: CarriedFlow): Uint8Array {
  const { windows, earlierWindows } = Report.decode(message);
  return Report.encode({ ...EMPTY_REPORT, windows, earlierWindows })
    .finish()
    .slice();
}

export function reportOf({ windows, scope, subscriber, start, end, bytesUp, bytesDown }: KeptFlow): FlowReport {
  const report = fromMessage(Report.decode(windows), NO_ORIGIN, scope, undefined);
  return { ...report, subscriber, start, end, bytesUp, bytesDown };
}
