import { announcedSegmentSize, type Frame, type Packet, TCP_MIN_BYTES, TcpFlag } from '@flowsieve/packets';

const SAW_SYN = 1;
const SAW_SEQUENCE = 2;
const SAW_FIN = 4;
const SAW_RESET = 8;
/** How much data may be stored before the SYN that it followed. */
const MAX_DATA_BEFORE_SYN = 1 << 16;
/** RFC 9293's default. A smaller announcement must not turn one frame into thousands of segments. */
const MIN_SEGMENT_BYTES = 536;

export const Segment = { inOrder: 0, afterGap: 1, repeated: 2 } as const;

/** Sequence numbers and the open and close of each TCP flow. */
export class TcpState {
  private readonly flags: Uint8Array;
  private readonly initialSequence: Int32Array;
  private readonly nextSequence: Int32Array;
  private readonly maxSegment: Uint16Array;

  constructor(capacity: number) {
    this.flags = new Uint8Array(2 * capacity);
    this.initialSequence = new Int32Array(2 * capacity);
    this.nextSequence = new Int32Array(2 * capacity);
    this.maxSegment = new Uint16Array(capacity);
  }

  open(flow: number): void {
    this.flags[2 * flow] = this.flags[2 * flow + 1] = 0;
    this.maxSegment[flow] = 0xffff;
  }

  /** Whether a SYN starts another connection between the same ports. */
  isNewConnection(flow: number, side: number, packet: Packet): boolean {
    const half = 2 * flow + side;
    const flags = this.flags[half];
    if (flags & SAW_SYN) {
      // A server with SYN cookies may answer a repeated SYN with another number.
      const mayRestart = (packet.tcpFlags & TcpFlag.ack) === 0 || this.isClosed(flow);
      return mayRestart && packet.tcpSequence !== this.initialSequence[half];
    }
    if (flags & SAW_SEQUENCE) return (this.nextSequence[half] - packet.tcpSequence) >>> 0 > MAX_DATA_BEFORE_SYN;
    return this.isClosed(flow);
  }

  /** Notes the packet, and says where its payload lies in the stream. */
  add(flow: number, side: number, frame: Frame, packet: Packet): number {
    const half = 2 * flow + side;
    const { tcpFlags, payloadLength } = packet;
    let sequence = packet.tcpSequence;
    if (tcpFlags & TcpFlag.syn) {
      this.noteSyn(flow, half, frame, packet);
      sequence++;
    }
    if (tcpFlags & TcpFlag.fin) this.flags[half] |= SAW_FIN;
    if (tcpFlags & TcpFlag.rst) this.flags[half] |= SAW_RESET;
    if (payloadLength === 0) return Segment.inOrder;
    const ahead = this.flags[half] & SAW_SEQUENCE ? (sequence - this.nextSequence[half]) | 0 : 1;
    if (ahead + payloadLength <= 0) return Segment.repeated;
    this.flags[half] |= SAW_SEQUENCE;
    this.nextSequence[half] = sequence + payloadLength;
    return ahead > 0 ? Segment.afterGap : Segment.inOrder;
  }

  sawOpening(flow: number): boolean {
    return ((this.flags[2 * flow] | this.flags[2 * flow + 1]) & SAW_SYN) !== 0;
  }

  isClosed(flow: number): boolean {
    const first = this.flags[2 * flow];
    const second = this.flags[2 * flow + 1];
    return (((first | second) & SAW_RESET) | (first & second & SAW_FIN)) !== 0;
  }

  /** The most payload that the handshake allows beside this packet's options. */
  maxPayload(flow: number, packet: Packet): number {
    return this.maxSegment[flow] - (packet.payloadStart - packet.transportStart - TCP_MIN_BYTES);
  }

  private noteSyn(flow: number, half: number, frame: Frame, packet: Packet): void {
    const flags = this.flags[half];
    const isRenumbered = (flags & SAW_SYN) !== 0 && this.initialSequence[half] !== packet.tcpSequence;
    if (isRenumbered || !(flags & SAW_SEQUENCE)) this.nextSequence[half] = packet.tcpSequence + 1;
    this.flags[half] |= SAW_SYN | SAW_SEQUENCE;
    this.initialSequence[half] = packet.tcpSequence;
    const announced = announcedSegmentSize(frame.view, packet);
    if (announced >= MIN_SEGMENT_BYTES) this.maxSegment[flow] = Math.min(this.maxSegment[flow], announced);
  }
}
