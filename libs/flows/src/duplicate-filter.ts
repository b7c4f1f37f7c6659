import { type Frame, IpProtocol, type Packet } from '@flowsieve/packets';

/** A mirror's or a bridge's copy follows within microseconds. A sender that repeats itself waits longer. */
const MAX_COPY_DELAY_MICROSECONDS = 1000;
/** How many other packets of the flow may stand between a packet and its copy, plus one. A power of two. */
const REMEMBERED = 8;
const PAYLOAD_BYTES_HASHED = 16;

/** Recognises a packet that the capture holds twice. */
export class DuplicateFilter {
  private readonly fingerprints: Int32Array;
  /** Packets in the flow's current burst. */
  private readonly burstLength: Int32Array;

  constructor(capacity: number) {
    this.fingerprints = new Int32Array(REMEMBERED * capacity);
    this.burstLength = new Int32Array(capacity);
  }

  /** `latest` holds each flow's latest time before this packet, and 0 for a new flow. */
  isCopy(flow: number, frame: Frame, packet: Packet, latest: Float64Array): boolean {
    const { fingerprints } = this;
    const inBurst = latest[flow] !== 0 && Math.abs(frame.time - latest[flow]) < MAX_COPY_DELAY_MICROSECONDS;
    const count = inBurst ? this.burstLength[flow] : 0;
    const fingerprint = fingerprintOf(frame.view, packet);
    const first = flow * REMEMBERED;
    if (fingerprint !== 0) {
      for (let at = first + Math.min(count, REMEMBERED) - 1; at >= first; at--) {
        if (fingerprints[at] === fingerprint) return true;
      }
    }
    fingerprints[first + (count & (REMEMBERED - 1))] = fingerprint;
    this.burstLength[flow] = count + 1;
    return false;
  }
}

/** Covers what a router leaves alone. It is 0 where nothing captured could tell two packets apart. */
function fingerprintOf(view: DataView, packet: Packet): number {
  const { payloadStart } = packet;
  const end = Math.min(packet.capturedEnd, payloadStart + PAYLOAD_BYTES_HASHED);
  let hash = Math.imul((packet.ipId << 16) ^ packet.ipLength, 0x85ebca6b) ^ packet.addresses[3];
  let distinctive = packet.ipId | (packet.protocol === IpProtocol.tcp ? 1 : 0);
  for (let at = packet.transportStart; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    hash = Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
    if (at >= payloadStart) distinctive |= word;
  }
  return distinctive === 0 ? 0 : hash;
}
