import { ADDRESS_WORDS, IpProtocol, MICROSECONDS_PER_SECOND, type Packet, SOURCE } from '@flowsieve/packets';
import type { Allowance } from './allowances.ts';

/** QUIC's smallest datagram limit (RFC 9000, section 14), and under any segment size in use. */
const MIN_FULL_PAYLOAD = 1200;
/** More than a QUIC acknowledgement or an HTTP/2 window update. */
const MIN_REQUEST_PAYLOAD = 100;
const PAUSE_MICROSECONDS = 500_000;
const FRAMES_PER_SECOND = 30;
/** Far below the limit, so that a flow near it does not flip between classes. */
const PAID_OFF_SHARE = 0.1;
const QUIC_PORT = 443;

/**
 * Tells a bulk transfer from media, whatever name it shows. Two things give it away. On a fast link it is faster than
 * any media. On a slow one its sender is backlogged, so that it sends only full-size packets, where media ends each
 * frame with a short one, pauses, or is asked for piece by piece.
 */
export class BulkMeter {
  /** Set when either limit is passed, and cleared once the traffic has paid off both. */
  isBulk = false;
  private readonly allowance: Allowance;
  private excessBytes = 0;
  private runBytes = 0;
  private time = 0;
  private lastFullTime = 0;
  private sender = 0;
  private segmentSize = 0;

  constructor(allowance: Allowance) {
    this.allowance = allowance;
  }

  add(packet: Packet): void {
    const { bytesPerSecond, burstBytes, runBytes } = this.allowance;
    const seconds = Math.max(0, packet.time - this.time) / MICROSECONDS_PER_SECOND;
    this.time = packet.time;
    const excess = Math.max(0, this.excessBytes - seconds * bytesPerSecond);
    this.excessBytes = Math.min(excess + packet.ipLength, burstBytes);
    if (packet.payloadLength > 0 && canBeBacklogged(packet)) this.followRun(packet);
    if (this.excessBytes === burstBytes || this.runBytes === runBytes) this.isBulk = true;
    else if (excess < burstBytes * PAID_OFF_SHARE && this.runBytes === 0) this.isBulk = false;
  }

  private followRun(packet: Packet): void {
    const { allowance } = this;
    const { payloadLength, time } = packet;
    const sender = packet.addresses[SOURCE + ADDRESS_WORDS - 1] ^ packet.addresses[SOURCE + 1];
    if (time - this.lastFullTime > PAUSE_MICROSECONDS) this.runBytes = 0;
    let change = 0;
    if (sender !== this.sender) change = payloadLength >= MIN_REQUEST_PAYLOAD ? -allowance.requestBytes : 0;
    else if (this.isFull(payloadLength)) change = payloadLength;
    else change = -allowance.bytesPerSecond / FRAMES_PER_SECOND;
    if (payloadLength >= MIN_FULL_PAYLOAD) {
      this.sender = sender;
      this.segmentSize = payloadLength;
      this.lastFullTime = time;
    }
    this.runBytes = Math.max(0, Math.min(this.runBytes + change, allowance.runBytes));
  }

  /** Offloading merges packets, and then what shows that all were full is the segment size as a common divisor. */
  private isFull(payloadLength: number): boolean {
    let divisor = this.segmentSize;
    for (let rest = payloadLength; rest !== 0;) {
      const next = divisor % rest;
      divisor = rest;
      rest = next;
    }
    return divisor >= MIN_FULL_PAYLOAD;
  }
}

/** Other UDP is left to the rate, because some media pads every packet to one size. */
function canBeBacklogged({ protocol, sourcePort, destinationPort }: Packet): boolean {
  return protocol === IpProtocol.tcp || sourcePort === QUIC_PORT || destinationPort === QUIC_PORT;
}
