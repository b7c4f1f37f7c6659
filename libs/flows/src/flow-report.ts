import type { RuleMatch } from '@flowsieve/catalog';
import type { Address } from '@flowsieve/packets';
import type { PacketWindow } from './packet-window.ts';

/** What a probe says of one flow. It has all that the classifiers need, so they keep no state. */
export interface FlowReport {
  /** The VLAN tags, PPPoE session or tunnel, or null for plain traffic. */
  subscriber: string | null;
  /** The IP protocol number. */
  protocol: number;
  client: Address;
  clientPort: number;
  server: Address;
  serverPort: number;
  /** Microseconds since the Unix epoch. */
  start: number;
  end: number;
  /** Up is from the client. Bytes are IP bytes. */
  packetsUp: number;
  packetsDown: number;
  bytesUp: number;
  bytesDown: number;
  /** From the flow's own handshake, or else from the DNS answer that led to it. */
  serverName: string | null;
  rule: RuleMatch | undefined;
  /** The first window, then the latest few. Empty where a rule leaves the models nothing to say. */
  windows: PacketWindow[];
  /** The first windows of up to two earlier flows between the same device and server. */
  earlierWindows: PacketWindow[];
  /** Empty unless the tracker was asked for them. */
  firstPackets: readonly Uint8Array[];
}
