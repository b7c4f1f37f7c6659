import type { Protocol } from '@flowsieve/catalog';
import { mayBeRtp, type Packet, Rtp, TurnChannel } from '@flowsieve/packets';

/** Leaves room for loss and reordering. */
const MAX_COUNTER_STEP = 16;
// The WireGuard paper, section 5.4.6.
const WIREGUARD_DATA = 0x04000000;
const WIREGUARD_RECEIVER = 4;
const WIREGUARD_COUNTER = 8;
/** Chance agreement of one pair is rare. Of two, it does not happen. */
const PAIRS_NEEDED = 2;

/** Recognises UDP streams joined in mid-flow, where no single packet is proof, by an id that stays and a counter. */
export class StreamSignatures {
  private readonly streamId: Int32Array;
  private readonly counter: Uint16Array;
  private readonly pairs: Uint8Array;

  constructor(capacity: number) {
    this.streamId = new Int32Array(2 * capacity);
    this.counter = new Uint16Array(2 * capacity);
    this.pairs = new Uint8Array(capacity);
  }

  reset(flow: number): void {
    this.streamId[2 * flow] = this.streamId[2 * flow + 1] = 0;
    this.counter[2 * flow] = this.counter[2 * flow + 1] = 0;
    this.pairs[flow] = 0;
  }

  /** `side` is 0 or 1, for the sender. */
  add(flow: number, side: number, packet: Packet): Protocol | undefined {
    const { view, payloadStart: start, payloadLength: length } = packet;
    if (start + Rtp.headerBytes > packet.capturedEnd) return undefined;
    if (mayBeRtp(view, start)) {
      const source = view.getInt32(start + Rtp.sourceAt);
      return this.continues(flow, side, source, view.getUint16(start + Rtp.sequenceAt)) ? 'rtp' : undefined;
    }
    if (view.getUint32(start) === WIREGUARD_DATA) {
      const receiver = view.getInt32(start + WIREGUARD_RECEIVER);
      const counter = view.getUint16(start + WIREGUARD_COUNTER, true);
      return this.continues(flow, side, receiver, counter) ? 'wireguard' : undefined;
    }
    const padding = length - TurnChannel.headerBytes - view.getUint16(start + 2);
    if (view.getUint8(start) >> 4 === TurnChannel.prefix && padding >= 0 && padding < 4) {
      // A QUIC connection id can spell the length of full packets by chance, but not that of two sizes.
      const channel = view.getUint16(start);
      const isNewSize = this.streamId[2 * flow + side] === channel && this.counter[2 * flow + side] !== length;
      this.streamId[2 * flow + side] = channel;
      this.counter[2 * flow + side] = length;
      return isNewSize && ++this.pairs[flow] >= PAIRS_NEEDED ? 'stun' : undefined;
    }
    return undefined;
  }

  private continues(flow: number, side: number, streamId: number, counter: number): boolean {
    const half = 2 * flow + side;
    const step = (counter - this.counter[half]) & 0xffff;
    const isPair = this.streamId[half] === streamId && step > 0 && step <= MAX_COUNTER_STEP;
    this.streamId[half] = streamId;
    this.counter[half] = counter;
    return isPair && ++this.pairs[flow] >= PAIRS_NEEDED;
  }
}
