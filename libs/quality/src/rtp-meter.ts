import { MICROSECONDS_PER_SECOND, type Packet } from '@flowsieve/packets';
import { Measure } from './flow-quality.ts';
import { ABSENT, KeyedRows } from './keyed-rows.ts';
import type { Lanes } from './lanes.ts';
import type { Sums } from './sums.ts';

// RFC 3550, section 5.1 and appendix A.1.
const HEADER_BYTES = 12;
const VERSION = 2;
const MAX_DROPOUT = 3000;
const JITTER_GAIN = 1 / 16;
/** Other protocols pass for RTP now and then, but not with this many sequence numbers in a row. */
const MIN_SEQUENTIAL = 4;
/** RTCP on the same port has these in place of a payload type (RFC 5761, section 4). */
const FIRST_RTCP_TYPE = 64;
const LAST_RTCP_TYPE = 95;
// RFC 8656, section 12.4: a TURN relay puts a channel number and a length in front.
const CHANNEL_PREFIX = 0x4;
const CHANNEL_HEADER_BYTES = 4;
const REMEMBERED_PACKETS = 32;

/** Signalling is encrypted, so the clock rate is the usual one that is nearest to how fast the timestamps run. */
const CLOCK_RATES = [8000, 16_000, 24_000, 32_000, 44_100, 48_000, 90_000];
const CLOCK_TOLERANCE = 0.04;
const CLOCK_BASELINE_MICROSECONDS = MICROSECONDS_PER_SECOND;
const MAX_CLOCK_BASELINE_MICROSECONDS = 20 * MICROSECONDS_PER_SECOND;
/** The audio types of RFC 3551 that run at 8 kHz: PCMU, GSM, G723, DVI4, LPC, PCMA, G722, QCELP, CN, G728, G729. */
const NARROWBAND_TYPES = new Set([0, 3, 4, 5, 7, 8, 9, 12, 13, 15, 18]);
/** A step this large is a pause or a new source, not jitter. */
const MAX_TRANSIT_STEP_MICROSECONDS = MICROSECONDS_PER_SECOND;

const Field = {
  inSequence: 0,
  highest: 1,
  /** A bit for each of the packets up to the highest, set if it has come. */
  received: 2,
  timestamp: 3,
  payloadType: 4,
  clockRate: 5,
  baseTime: 6,
  baseTimestamp: 7,
  jitter: 8,
} as const;

/** Loss and jitter of each RTP stream. SRTP leaves the header in clear, and one flow may carry many streams. */
export class RtpMeter {
  private readonly lanes: Lanes;
  private readonly sums: Sums;
  private readonly streams: KeyedRows;

  constructor(lanes: Lanes, sums: Sums, maxStreams: number) {
    this.lanes = lanes;
    this.sums = sums;
    this.streams = new KeyedRows(maxStreams, Object.keys(Field).length);
  }

  add(lane: number, packet: Packet): void {
    const { streams } = this;
    const { view, time } = packet;
    const at = headerStart(packet);
    if (at === ABSENT) return;
    const identity = this.lanes.identity(lane);
    const source = view.getInt32(at + 8);
    let stream = streams.find(identity, source);
    if (stream === ABSENT) {
      // It counts as stale until it has proved to be RTP, so that look-alikes displace only each other.
      stream = streams.add(identity, source, 0);
      streams.set(stream, Field.inSequence, 0);
    }
    const sequence = view.getUint16(at + 2);
    const step = ((sequence - streams.get(stream, Field.highest)) << 16) >> 16;
    const inSequence = streams.get(stream, Field.inSequence);
    if (inSequence < MIN_SEQUENTIAL || Math.abs(step) > MAX_DROPOUT) {
      this.probe(lane, stream, step === 1 ? inSequence + 1 : 1, at, packet);
    } else if (this.countPacket(lane, stream, step)) {
      if (step > 0) streams.set(stream, Field.highest, sequence);
      this.measureJitter(lane, stream, at, packet);
      streams.setTime(stream, time);
    }
  }

  private probe(lane: number, stream: number, inSequence: number, at: number, { view, time }: Packet): void {
    const { streams } = this;
    streams.set(stream, Field.inSequence, inSequence);
    streams.set(stream, Field.highest, view.getUint16(at + 2));
    if (inSequence < MIN_SEQUENTIAL) return;
    const payloadType = view.getUint8(at + 1) & 0x7f;
    this.sums.add(lane, Measure.numbered, MIN_SEQUENTIAL);
    streams.setTime(stream, time);
    streams.set(stream, Field.received, -1);
    streams.set(stream, Field.payloadType, payloadType);
    streams.set(stream, Field.clockRate, NARROWBAND_TYPES.has(payloadType) ? CLOCK_RATES[0] : 0);
    streams.set(stream, Field.timestamp, view.getInt32(at + 4));
    streams.set(stream, Field.baseTimestamp, view.getInt32(at + 4));
    streams.set(stream, Field.baseTime, time);
    streams.set(stream, Field.jitter, 0);
  }

  /** Returns false for a duplicate, and for a packet too late to tell. */
  private countPacket(lane: number, stream: number, step: number): boolean {
    const received = this.streams.get(stream, Field.received);
    if (step > 0) {
      this.streams.set(stream, Field.received, step < REMEMBERED_PACKETS ? (received << step) | 1 : 1);
    } else {
      if (-step >= REMEMBERED_PACKETS || received & (1 << -step)) return false;
      this.streams.set(stream, Field.received, received | (1 << -step));
    }
    this.sums.add(lane, Measure.numbered, 1);
    this.sums.add(lane, Measure.missed, step > 0 ? step - 1 : -1);
    return true;
  }

  private measureJitter(lane: number, stream: number, at: number, { view, time }: Packet): void {
    const { streams } = this;
    const timestamp = view.getInt32(at + 4);
    const ticks = (timestamp - streams.get(stream, Field.timestamp)) | 0;
    const payloadType = view.getUint8(at + 1) & 0x7f;
    // Key presses share a stream with speech, under another type, and repeat their first timestamp.
    const isComparable = payloadType === streams.get(stream, Field.payloadType);
    streams.set(stream, Field.timestamp, timestamp);
    streams.set(stream, Field.payloadType, payloadType);
    const rate = streams.get(stream, Field.clockRate);
    if (!NARROWBAND_TYPES.has(payloadType)) this.inferClockRate(stream, timestamp, time);
    if (rate === 0 || !isComparable) return;
    const transitStep = Math.abs(time - streams.time(stream) - (ticks * MICROSECONDS_PER_SECOND) / rate);
    if (transitStep > MAX_TRANSIT_STEP_MICROSECONDS) return;
    const jitter = streams.get(stream, Field.jitter) * (1 - JITTER_GAIN) + transitStep * JITTER_GAIN;
    streams.set(stream, Field.jitter, jitter);
    this.sums.add(lane, Measure.jitterSamples, 1);
    this.sums.add(lane, Measure.jitterMicroseconds, jitter);
  }

  private inferClockRate(stream: number, timestamp: number, time: number): void {
    const { streams } = this;
    const elapsed = time - streams.get(stream, Field.baseTime);
    const isDue = elapsed >= MAX_CLOCK_BASELINE_MICROSECONDS;
    if (!isDue && (elapsed < CLOCK_BASELINE_MICROSECONDS || streams.get(stream, Field.clockRate) !== 0)) return;
    const observed = (((timestamp - streams.get(stream, Field.baseTimestamp)) | 0) * MICROSECONDS_PER_SECOND) / elapsed;
    for (const rate of CLOCK_RATES) {
      if (Math.abs(observed / rate - 1) < CLOCK_TOLERANCE) streams.set(stream, Field.clockRate, rate);
    }
    if (!isDue) return;
    streams.set(stream, Field.baseTime, time);
    streams.set(stream, Field.baseTimestamp, timestamp);
  }
}

function headerStart({ view, payloadStart, capturedEnd }: Packet): number {
  if (payloadStart >= capturedEnd) return ABSENT;
  const at = payloadStart + (view.getUint8(payloadStart) >> 4 === CHANNEL_PREFIX ? CHANNEL_HEADER_BYTES : 0);
  if (at + HEADER_BYTES > capturedEnd || view.getUint8(at) >> 6 !== VERSION) return ABSENT;
  const payloadType = view.getUint8(at + 1) & 0x7f;
  return payloadType >= FIRST_RTCP_TYPE && payloadType <= LAST_RTCP_TYPE ? ABSENT : at;
}
