import type { RuleMatch } from '@flowsieve/catalog';
import type { Address } from '@flowsieve/packets';
import type { FlowQuality } from '@flowsieve/quality';
import type { PacketWindow } from './packet-window.ts';

/** An `early` report asks for a verdict and counts nothing. The others count what came since the last of them. */
export type ReportKind = 'early' | 'periodic' | 'final';

/** `closed` is by FIN or RST, `evicted` by a full table, and `stopped` by the end of the capture. */
export type EndReason = 'idle' | 'closed' | 'evicted' | 'stopped';

/** What a probe says of one flow. It has all that the classifiers need, so they keep no state. */
export interface FlowReport {
  kind: ReportKind;
  /** Numbers a capture's reports from 0, without gaps. Null for an early one. */
  sequence: number | null;
  /** Null unless the report is final. */
  endReason: EndReason | null;
  /** Null for traffic that belongs to no subscriber in particular. */
  subscriber: string | null;
  /** The IP protocol number. */
  protocol: number;
  client: Address;
  clientPort: number;
  server: Address;
  serverPort: number;
  /** False where the home holds the server, so that "up" is the home's download. */
  clientIsHome: boolean;
  /** Microseconds since the Unix epoch: the flow's first packet, the first that this report counts, and the latest. */
  start: number;
  countedFrom: number;
  end: number;
  /** Up is from the client. Bytes are IP bytes. */
  packetsUp: number;
  packetsDown: number;
  bytesUp: number;
  bytesDown: number;
  /** Over the same packets, if the tracker measures it. */
  quality: FlowQuality | undefined;
  /** The mark that a gateway has given the flow's packets, if any. */
  appliedDscp: number | null;
  /** From the flow's own handshake, or else from the DNS answer that led to it. It never leaves the probe. */
  serverName: string | null;
  rule: RuleMatch | undefined;
  /** The first window, then the latest few. Empty where a rule leaves the models nothing to say. */
  windows: PacketWindow[];
  /** The first windows of the latest two other flows between the same device and server, at the time of the report. */
  earlierWindows: PacketWindow[];
  /** Empty unless the tracker was asked for them. */
  firstPackets: readonly Uint8Array[];
}
