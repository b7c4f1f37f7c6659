import { ETHERNET_MTU, mayBeRtp, type Packet, Rtp, Stun, TurnChannel } from '@flowsieve/packets';
import { Measure } from './flow-quality.ts';
import { ABSENT, KeyedRows } from './keyed-rows.ts';
import { type Lanes, Word } from './lanes.ts';
import { JITTER_FIELDS, RtpJitter } from './rtp-jitter.ts';
import type { Sums } from './sums.ts';

/** RFC 3550, appendix A.1. */
const MAX_DROPOUT = 3000;
/** Other protocols pass for RTP now and then, but not with this many sequence numbers in a row. */
const MIN_SEQUENTIAL = 4;
const REMEMBERED_PACKETS = 32;
/** RFC 8656, sections 11 and 18.4. */
const Turn = {
  sendIndication: 0x0016,
  dataIndication: 0x0017,
  dataAttribute: 0x0013,
  attributeHeaderBytes: 4,
} as const;

const IN_SEQUENCE = JITTER_FIELDS;
const HIGHEST = JITTER_FIELDS + 1;
/** A bit for each of the packets up to the highest, set if it has come. */
const RECEIVED = JITTER_FIELDS + 2;
const FIELDS = JITTER_FIELDS + 3;

/** Loss and jitter of each RTP stream. SRTP leaves the header in clear, and one flow may carry many streams. */
export class RtpMeter {
  private readonly lanes: Lanes;
  private readonly sums: Sums;
  private readonly streams: KeyedRows;
  private readonly jitter: RtpJitter;

  constructor(lanes: Lanes, sums: Sums, maxStreams: number) {
    this.lanes = lanes;
    this.sums = sums;
    this.streams = new KeyedRows(maxStreams, FIELDS);
    this.jitter = new RtpJitter(this.streams, sums);
  }

  add(lane: number, packet: Packet): void {
    const at = headerStart(packet);
    if (at === ABSENT) return;
    // A merged frame shows only its first header, so the packets behind that would count as lost.
    if (packet.ipLength > ETHERNET_MTU) this.lanes.set(lane, Word.hasMergedDatagrams, 1);
    if (this.lanes.get(lane, Word.hasMergedDatagrams)) return;
    const { streams } = this;
    const { view, time } = packet;
    const stream = this.streamOf(lane, view.getInt32(at + Rtp.sourceAt));
    const payloadType = view.getUint8(at + 1) & Rtp.payloadTypeMask;
    const sequence = view.getUint16(at + Rtp.sequenceAt);
    const timestamp = view.getInt32(at + Rtp.timestampAt);
    const step = ((sequence - streams.get(stream, HIGHEST)) << 16) >> 16;
    const inSequence = streams.get(stream, IN_SEQUENCE);
    if (step === 0 && inSequence > 0) return;
    const isProven = inSequence === MIN_SEQUENTIAL;
    if (isProven ? Math.abs(step) > MAX_DROPOUT : step !== 1 || inSequence === 0) {
      streams.set(stream, IN_SEQUENCE, 1);
      streams.set(stream, HIGHEST, sequence);
      streams.set(stream, RECEIVED, -1);
      this.jitter.begin(stream, payloadType, timestamp, time);
      return;
    }
    if (!isProven) this.approach(lane, stream, inSequence + 1);
    else if (!this.count(lane, stream, step)) return;
    if (step > 0) streams.set(stream, HIGHEST, sequence);
    streams.setTime(stream, time);
    this.jitter.add(lane, stream, payloadType, timestamp, time);
  }

  private streamOf(lane: number, source: number): number {
    const identity = this.lanes.identity(lane);
    const found = this.streams.find(identity, source);
    if (found !== ABSENT) return found;
    // It counts as stale until its second packet, so that look-alikes displace only each other.
    const stream = this.streams.add(identity, source, 0);
    this.streams.set(stream, IN_SEQUENCE, 0);
    return stream;
  }

  private approach(lane: number, stream: number, inSequence: number): void {
    this.streams.set(stream, IN_SEQUENCE, inSequence);
    if (inSequence === MIN_SEQUENTIAL) this.sums.add(lane, Measure.numbered, MIN_SEQUENTIAL);
  }

  /** Returns false for a duplicate, and for a packet too late to tell. */
  private count(lane: number, stream: number, step: number): boolean {
    const received = this.streams.get(stream, RECEIVED);
    if (step > 0) {
      this.streams.set(stream, RECEIVED, step < REMEMBERED_PACKETS ? (received << step) | 1 : 1);
    } else {
      if (-step >= REMEMBERED_PACKETS || received & (1 << -step)) return false;
      this.streams.set(stream, RECEIVED, received | (1 << -step));
    }
    this.sums.add(lane, Measure.numbered, 1);
    this.sums.add(lane, Measure.missed, step > 0 ? step - 1 : -1);
    return true;
  }
}

function headerStart({ view, payloadStart, capturedEnd }: Packet): number {
  if (payloadStart + Rtp.headerBytes > capturedEnd) return ABSENT;
  const at = relayedStart(view, payloadStart, capturedEnd);
  return at + Rtp.headerBytes <= capturedEnd && mayBeRtp(view, at) ? at : ABSENT;
}

/** Skips what a TURN relay puts in front, if anything. */
function relayedStart(view: DataView, start: number, end: number): number {
  const type = view.getUint16(start);
  if (type >> 12 === TurnChannel.prefix) return start + TurnChannel.headerBytes;
  if (type !== Turn.sendIndication && type !== Turn.dataIndication) return start;
  for (let at = start + Stun.headerBytes; at + Turn.attributeHeaderBytes <= end;) {
    if (view.getUint16(at) === Turn.dataAttribute) return at + Turn.attributeHeaderBytes;
    at += Turn.attributeHeaderBytes + ((view.getUint16(at + 2) + 3) & ~3);
  }
  return end;
}
