import { IpProtocol, type Packet } from '@flowsieve/packets';
import { BURST_LENGTH, FINGERPRINT_COUNT, FINGERPRINTS, type FlowRows } from './flow-rows.ts';

/** A mirror's or a bridge's copy follows within microseconds. A sender that repeats itself waits longer. */
const MAX_COPY_DELAY_MICROSECONDS = 1000;
/** Reaches the counters of RTP, QUIC and WireGuard. TCP has its own in the header. */
const HASHED_PAYLOAD_BYTES = 20;

/** Whether the packet repeats one of the last few in its flow's current burst. If not, it is remembered. */
export function isCopy(rows: FlowRows, flow: number, packet: Packet): boolean {
  const inBurst = Math.abs(packet.time - rows.end(flow)) < MAX_COPY_DELAY_MICROSECONDS;
  const count = inBurst ? rows.word(flow, BURST_LENGTH) : 0;
  const fingerprint = fingerprintOf(packet);
  for (let index = fingerprint === 0 ? 0 : Math.min(count, FINGERPRINT_COUNT); index > 0; index--) {
    if (rows.word(flow, FINGERPRINTS + index - 1) === fingerprint) return true;
  }
  rows.setWord(flow, FINGERPRINTS + (count & (FINGERPRINT_COUNT - 1)), fingerprint);
  rows.setWord(flow, BURST_LENGTH, count + 1);
  return false;
}

/** Covers what a router leaves alone. It is 0 where nothing captured could tell two packets apart. */
function fingerprintOf(packet: Packet): number {
  const { view, transportStart, payloadStart } = packet;
  const isTcp = packet.protocol === IpProtocol.tcp;
  const end = Math.min(packet.capturedEnd, payloadStart + (isTcp ? 0 : HASHED_PAYLOAD_BYTES));
  let hash = Math.imul(Math.imul(packet.ipId, 0x85ebca6b) ^ packet.ipLength, 0x9e3779b1) ^ packet.addresses[3];
  let distinctive = packet.ipId | (isTcp ? 1 : 0);
  for (let at = transportStart; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    hash = Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
    if (at >= payloadStart) distinctive |= word;
  }
  return distinctive === 0 ? 0 : hash;
}
