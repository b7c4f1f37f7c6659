import { IpProtocol, type Packet, TCP_MIN_BYTES } from '@flowsieve/packets';
import { BURST_LENGTH, FINGERPRINT_COUNT, FINGERPRINTS, type FlowRows, IDS_VARY, LAST_ID_PAIR } from './flow-rows.ts';

/** A mirror's or a bridge's copy follows within microseconds. A sender that repeats itself waits longer. */
const MAX_COPY_DELAY_MICROSECONDS = 1000;
/** Where the sender numbers its packets, a repeat is a copy even after a wait in a queue. */
const MAX_NUMBERED_COPY_DELAY_MICROSECONDS = 20_000;
/** Reaches past QUIC's longest connection id. TCP has its counters in the header. */
const HASHED_PAYLOAD_BYTES = 32;

/** Whether the packet repeats one of the last few in its flow's current burst. If not, it is remembered. */
export function isCopy(rows: FlowRows, flow: number, side: number, packet: Packet): boolean {
  const maxDelay = isNumbered(rows, flow, side, packet)
    ? MAX_NUMBERED_COPY_DELAY_MICROSECONDS
    : MAX_COPY_DELAY_MICROSECONDS;
  const count = Math.abs(packet.time - rows.end(flow)) < maxDelay ? rows.word(flow, BURST_LENGTH) : 0;
  const fingerprint = fingerprintOf(packet);
  for (let index = fingerprint === 0 ? 0 : Math.min(count, FINGERPRINT_COUNT); index > 0; index--) {
    if (rows.word(flow, FINGERPRINTS + index - 1) === fingerprint) return true;
  }
  rows.setWord(flow, FINGERPRINTS + (count & (FINGERPRINT_COUNT - 1)), fingerprint);
  rows.setWord(flow, BURST_LENGTH, count + 1);
  return false;
}

/** Whether this side's IP identification has been seen to change. Some senders keep it fixed. */
function isNumbered(rows: FlowRows, flow: number, side: number, { ipId }: Packet): boolean {
  const last = rows.byte(flow, LAST_ID_PAIR + side);
  if (last !== 0 && last !== (ipId & 0xff)) rows.setByte(flow, IDS_VARY, rows.byte(flow, IDS_VARY) | (1 << side));
  rows.setByte(flow, LAST_ID_PAIR + side, ipId & 0xff);
  return ipId !== 0 && (rows.byte(flow, IDS_VARY) & (1 << side)) !== 0;
}

/** Covers what a router leaves alone. It is 0 where nothing captured could tell two packets apart. */
function fingerprintOf(packet: Packet): number {
  const { view, transportStart, payloadStart } = packet;
  const isTcp = packet.protocol === IpProtocol.tcp;
  // Beside an identification and the checksum, TCP's options add nothing, and a loop of fixed length runs faster.
  const tcpEnd = packet.ipId === 0 ? payloadStart : transportStart + TCP_MIN_BYTES;
  const wanted = isTcp ? tcpEnd : payloadStart + HASHED_PAYLOAD_BYTES;
  const end = Math.min(packet.capturedEnd, wanted);
  const isCut = end < Math.min(wanted, packet.ipStart + packet.ipLength);
  if (isCut && packet.ipId === 0) return 0;
  let hash = Math.imul(Math.imul(packet.ipId, 0x85ebca6b) ^ packet.ipLength, 0x9e3779b1) ^ packet.addresses[3];
  let distinctive = packet.ipId | (isTcp ? 1 : 0);
  for (let at = transportStart; at + 4 <= end; at += 4) {
    const word = view.getInt32(at, true);
    hash = Math.imul(hash ^ (hash >>> 15) ^ word, 0x9e3779b1);
    if (at >= payloadStart) distinctive |= word;
  }
  return distinctive === 0 ? 0 : hash;
}
