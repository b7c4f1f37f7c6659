import { announcedSegmentSize, type Packet, payloadSequence, TCP_MIN_BYTES, TcpFlag } from '@flowsieve/packets';
import { type FlowRows, NEXT_SEQUENCE_PAIR, TCP_FLAGS_PAIR } from './flow-rows.ts';
import { reservedArray } from './reserved-array.ts';

/** Each side's flags are the FIN, SYN and RST that it has sent, and these. */
const SEQUENCE_KNOWN = 0x80;
const HAS_GAP = 0x40;
const KEPT_FLAGS = TcpFlag.fin | TcpFlag.syn | TcpFlag.rst;
/** How much data may be stored before the SYN that it followed. */
const MAX_DATA_BEFORE_SYN = 1 << 16;
/** RFC 9293's default. A smaller announcement must not turn one frame into thousands of segments. */
const MIN_SEGMENT_BYTES = 536;
const ETHERNET_SEGMENT_BYTES = 1460;
const NO_LIMIT = 0xffff;

export const Segment = { inOrder: 0, outOfOrder: 1, repeated: 2 } as const;

/** Sequence numbers and the open and close of each TCP flow. */
export class TcpState {
  private readonly rows: FlowRows;
  /** These two have an entry for each side, valid once it has sent a SYN. */
  private readonly initialSequence: Int32Array;
  private readonly maxSegment: Uint16Array;
  /** Likewise, once it has a gap. */
  private readonly gapStart: Int32Array;
  private readonly gapEnd: Int32Array;

  constructor(rows: FlowRows, capacity: number) {
    this.rows = rows;
    this.initialSequence = reservedArray(Int32Array, 2 * capacity);
    this.maxSegment = reservedArray(Uint16Array, 2 * capacity);
    this.gapStart = reservedArray(Int32Array, 2 * capacity);
    this.gapEnd = reservedArray(Int32Array, 2 * capacity);
  }

  /** Whether a SYN starts another connection between the same ports. */
  isNewConnection(flow: number, side: number, packet: Packet): boolean {
    const flags = this.flags(flow, side);
    if (flags & TcpFlag.syn) {
      // A server with SYN cookies may answer a repeated SYN with another number.
      const mayRestart = (packet.tcpFlags & TcpFlag.ack) === 0 || this.isClosed(flow);
      return mayRestart && packet.tcpSequence !== this.initialSequence[2 * flow + side];
    }
    if (!(flags & SEQUENCE_KNOWN)) return this.isClosed(flow);
    return (this.rows.word(flow, NEXT_SEQUENCE_PAIR + side) - packet.tcpSequence) >>> 0 > MAX_DATA_BEFORE_SYN;
  }

  /** Notes the packet, and says where its payload lies in the stream. */
  add(flow: number, side: number, packet: Packet): number {
    const { rows } = this;
    const { tcpFlags, payloadLength } = packet;
    if (tcpFlags & TcpFlag.syn) this.noteSyn(flow, side, packet);
    const flags = this.flags(flow, side);
    const sequence = payloadSequence(packet);
    const isFirst = (flags & SEQUENCE_KNOWN) === 0;
    rows.setByte(flow, TCP_FLAGS_PAIR + side, flags | (tcpFlags & KEPT_FLAGS) | SEQUENCE_KNOWN);
    if (isFirst) rows.setWord(flow, NEXT_SEQUENCE_PAIR + side, sequence);
    if (payloadLength === 0) return Segment.inOrder;
    const next = rows.word(flow, NEXT_SEQUENCE_PAIR + side);
    const ahead = (sequence - next) | 0;
    if (ahead + payloadLength <= 0) return this.fillGap(flow, side, sequence, payloadLength);
    rows.setWord(flow, NEXT_SEQUENCE_PAIR + side, (sequence + payloadLength) | 0);
    if (ahead > 0) this.openGap(flow, side, next, sequence);
    return ahead > 0 || isFirst ? Segment.outOfOrder : Segment.inOrder;
  }

  sawOpening(flow: number): boolean {
    return ((this.flags(flow, 0) | this.flags(flow, 1)) & TcpFlag.syn) !== 0;
  }

  wasAnswered(flow: number): boolean {
    return (this.flags(flow, 1) & SEQUENCE_KNOWN) !== 0;
  }

  isClosed(flow: number): boolean {
    const first = this.flags(flow, 0);
    const second = this.flags(flow, 1);
    return (((first | second) & TcpFlag.rst) | (first & second & TcpFlag.fin)) !== 0;
  }

  /** The size of the segments that this packet was on the wire. */
  maxPayload(flow: number, side: number, packet: Packet): number {
    const options = packet.payloadStart - packet.transportStart - TCP_MIN_BYTES;
    const receivable = this.announced(flow, 1 - side);
    // A sender may pass its own announcement, which a router on the way may have lowered.
    if (packet.payloadLength + options <= Math.min(receivable, ETHERNET_SEGMENT_BYTES)) return packet.payloadLength;
    return Math.min(receivable, this.announced(flow, side)) - options;
  }

  /** Only the latest gap is kept. */
  private openGap(flow: number, side: number, start: number, end: number): void {
    this.rows.setByte(flow, TCP_FLAGS_PAIR + side, this.flags(flow, side) | HAS_GAP);
    this.gapStart[2 * flow + side] = start;
    this.gapEnd[2 * flow + side] = end;
  }

  /** A late segment is new if it lies in the gap. */
  private fillGap(flow: number, side: number, sequence: number, length: number): number {
    const half = 2 * flow + side;
    const before = (sequence - this.gapStart[half]) | 0;
    const after = (this.gapEnd[half] - sequence - length) | 0;
    if (!(this.flags(flow, side) & HAS_GAP) || before < 0 || after < 0) return Segment.repeated;
    if (before === 0) this.gapStart[half] += length;
    else if (after === 0) this.gapEnd[half] -= length;
    return Segment.outOfOrder;
  }

  private flags(flow: number, side: number): number {
    return this.rows.byte(flow, TCP_FLAGS_PAIR + side);
  }

  private announced(flow: number, side: number): number {
    return this.flags(flow, side) & TcpFlag.syn ? this.maxSegment[2 * flow + side] : NO_LIMIT;
  }

  private noteSyn(flow: number, side: number, packet: Packet): void {
    const flags = this.flags(flow, side);
    const isRenumbered = this.initialSequence[2 * flow + side] !== packet.tcpSequence && (flags & TcpFlag.syn) !== 0;
    if (isRenumbered || !(flags & SEQUENCE_KNOWN)) {
      this.rows.setWord(flow, NEXT_SEQUENCE_PAIR + side, payloadSequence(packet));
    }
    this.rows.setByte(flow, TCP_FLAGS_PAIR + side, flags | SEQUENCE_KNOWN);
    this.initialSequence[2 * flow + side] = packet.tcpSequence;
    const announced = announcedSegmentSize(packet);
    this.maxSegment[2 * flow + side] = announced >= MIN_SEGMENT_BYTES ? announced : NO_LIMIT;
  }
}
