import { type Packet, TcpFlag } from '@flowsieve/packets';
import { Measure } from './flow-quality.ts';
import { ABSENT, type KeyedRows } from './keyed-rows.ts';
import { type Lanes, Word } from './lanes.ts';
import type { Sums } from './sums.ts';

// RFC 9293, section 3.1.
const ACKNOWLEDGEMENT = 8;
const SEQUENCE_KNOWN = 1;
const SYN_UNANSWERED = 2;
/** Any of the SYNs' numbers may be the one that holds, so the next segment decides. */
const RENUMBERED = 4;
/** A receiver may delay its answer until more than one full segment waits (RFC 5681, section 4.2). */
const FULL_SEGMENT_BYTES = 1460;
/** A hole that is filled sooner than this was reordering: no retransmission comes that fast. */
const REORDERING_MICROSECONDS = 3000;

/** Round trips from each segment to its acknowledgement, and retransmissions. */
export class TcpMeter {
  private readonly lanes: Lanes;
  private readonly sums: Sums;
  private readonly unanswered: KeyedRows;

  constructor(lanes: Lanes, sums: Sums, unanswered: KeyedRows) {
    this.lanes = lanes;
    this.sums = sums;
    this.unanswered = unanswered;
  }

  add(lane: number, packet: Packet): void {
    const { tcpFlags } = packet;
    if (tcpFlags & TcpFlag.rst) return;
    if (tcpFlags & TcpFlag.ack) this.acknowledge(lane ^ 1, packet);
    const length = packet.payloadLength + (tcpFlags & TcpFlag.syn ? 1 : 0) + (tcpFlags & TcpFlag.fin ? 1 : 0);
    if (length > 0) this.send(lane, length, packet);
  }

  private send(lane: number, length: number, packet: Packet): void {
    const { lanes } = this;
    const { tcpSequence, tcpFlags, payloadLength } = packet;
    if (tcpFlags & TcpFlag.syn && this.isRenumbered(lane, packet)) {
      lanes.set(lane, Word.flags, RENUMBERED);
      return;
    }
    if (!(lanes.get(lane, Word.flags) & SEQUENCE_KNOWN)) this.begin(lane, packet);
    const next = lanes.get(lane, Word.nextSequence);
    const ahead = (tcpSequence - next) | 0;
    const isKeepAlive = ahead === -1 && length === 1 && !(tcpFlags & (TcpFlag.syn | TcpFlag.fin));
    if (isKeepAlive) return;
    const end = (tcpSequence + length) | 0;
    if (payloadLength > 0) this.sums.add(lane, Measure.numbered, segmentsIn(payloadLength));
    if (ahead + length > 0) lanes.set(lane, Word.nextSequence, end);
    if (ahead === 0) {
      this.unanswered.add(lanes.identity(lane), end, packet.time);
      return;
    }
    // Karn's rule, for all that is in flight: its acknowledgement now waits for the repair.
    lanes.set(lane, Word.ambiguousUntil, lanes.get(lane, Word.nextSequence));
    if (ahead > 0) this.openHole(lane, ahead, packet);
    else if (payloadLength > 0) this.countLate(lane, end, packet);
  }

  /** A server with SYN cookies may answer a repeated SYN with another number (RFC 4987, section 3.6). */
  private isRenumbered(lane: number, { tcpSequence }: Packet): boolean {
    const flags = this.lanes.get(lane, Word.flags);
    return flags & SYN_UNANSWERED ? this.lanes.get(lane, Word.acknowledged) !== tcpSequence : flags === RENUMBERED;
  }

  private begin(lane: number, { tcpSequence, tcpFlags }: Packet): void {
    const { lanes } = this;
    lanes.set(lane, Word.flags, SEQUENCE_KNOWN | (tcpFlags & TcpFlag.syn ? SYN_UNANSWERED : 0));
    lanes.set(lane, Word.nextSequence, tcpSequence);
    lanes.set(lane, Word.ambiguousUntil, tcpSequence);
    lanes.set(lane, Word.acknowledged, tcpSequence);
  }

  private openHole(lane: number, bytes: number, packet: Packet): void {
    const missing = this.lanes.get(lane, Word.missingBytes);
    if (missing === 0) this.lanes.set(lane, Word.holeOpenedAt, packet.time | 0);
    this.lanes.set(lane, Word.missingBytes, Math.min(missing + bytes, 2 ** 30));
  }

  private countLate(lane: number, end: number, { payloadLength, time }: Packet): void {
    const { lanes } = this;
    const missing = lanes.get(lane, Word.missingBytes);
    if (missing === 0 || ((end - lanes.get(lane, Word.acknowledged)) | 0) <= 0) {
      this.sums.add(lane, Measure.repeated, segmentsIn(payloadLength));
      return;
    }
    lanes.set(lane, Word.missingBytes, Math.max(0, missing - payloadLength));
    const waited = (time - lanes.get(lane, Word.holeOpenedAt)) | 0;
    if (waited >= REORDERING_MICROSECONDS) this.sums.add(lane, Measure.missed, segmentsIn(payloadLength));
  }

  /** `lane` is the direction whose data the packet acknowledges. */
  private acknowledge(lane: number, packet: Packet): void {
    const { lanes, unanswered } = this;
    const flags = lanes.get(lane, Word.flags);
    const number = packet.view.getInt32(packet.transportStart + ACKNOWLEDGEMENT);
    const covered = (number - lanes.get(lane, Word.acknowledged)) | 0;
    if (!(flags & SEQUENCE_KNOWN) || covered <= 0) return;
    lanes.set(lane, Word.acknowledged, number);
    lanes.set(lane, Word.flags, SEQUENCE_KNOWN);
    if (((number - lanes.get(lane, Word.ambiguousUntil)) | 0) <= 0) return;
    // Kept close behind, so that the comparison survives the sequence numbers' wrap.
    lanes.set(lane, Word.ambiguousUntil, number);
    // Holes that the receiver does not have were dropped by the capture, not by the network.
    lanes.set(lane, Word.missingBytes, 0);
    const row = unanswered.find(lanes.identity(lane), number);
    if (row === ABSENT) return;
    const isPrompt = (flags & SYN_UNANSWERED) !== 0 || (covered > FULL_SEGMENT_BYTES && packet.payloadLength === 0);
    this.sums.addRoundTrip(lane, packet.time - unanswered.time(row), isPrompt);
    unanswered.remove(row);
  }
}

/** Offload merges segments before they are captured, but seldom their retransmissions. */
function segmentsIn(payloadLength: number): number {
  return Math.max(1, Math.round(payloadLength / FULL_SEGMENT_BYTES));
}
