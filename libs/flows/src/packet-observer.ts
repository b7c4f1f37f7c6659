import type { Packet } from '@flowsieve/packets';
import type { FlowReport } from './flow-report.ts';

/** Watches a tracker at work. `flow` is a slot, below the tracker's `maxFlows`, which a later flow may get again. */
export interface PacketObserver {
  open?(flow: number, packet: Packet): void;
  /** Every IP packet, in the capture's order. A copy is a mirror port's, and is not counted. */
  packet?(flow: number, packet: Packet, fromClient: boolean, isCopy: boolean): void;
  /** A fragment has overtaken its first. `packet` gets this same object later, out of the capture's order. */
  hold?(packet: Packet): void;
  /** Each report, as it is made. It covers the packets that came before this call. */
  report?(flow: number, report: FlowReport): void;
}
