import { MICROSECONDS_PER_SECOND } from '@flowsieve/packets';
import { Measure } from './flow-quality.ts';
import type { KeyedRows } from './keyed-rows.ts';
import type { Sums } from './sums.ts';

// RFC 3550, section 6.4.1.
const GAIN = 1 / 16;
/**
 * Signalling is encrypted, so the clock rate is the usual one that matches how fast the timestamps run. 44.1 kHz is
 * left out: calls do not use it, and on a congested path it cannot be told from 48 kHz.
 */
const CLOCK_RATES = [8000, 16_000, 24_000, 32_000, 48_000, 90_000];
const CLOCK_TOLERANCE = 0.12;
/** The choice is revised at every packet between these two ages of a stream. */
const FIRST_GUESS_MICROSECONDS = MICROSECONDS_PER_SECOND / 2;
const SETTLED_MICROSECONDS = 20 * MICROSECONDS_PER_SECOND;
/** A step this large is a pause or a new source, not jitter. */
const MAX_TRANSIT_STEP_MICROSECONDS = 2 * MICROSECONDS_PER_SECOND;
const UNKNOWN = -1;

const Field = {
  arrival: 0,
  timestamp: 1,
  payloadType: 2,
  firstArrival: 3,
  firstTimestamp: 4,
  /** An index into `CLOCK_RATES`. */
  clock: 5,
  unreportedSamples: 6,
  reportedSum: 7,
  /** These two have an entry for each clock rate, so that a revised choice mends the earlier samples too. */
  jitter: 8,
  sum: 8 + CLOCK_RATES.length,
} as const;
export const JITTER_FIELDS = Field.sum + CLOCK_RATES.length;

/** Interarrival jitter, kept in the first fields of each stream's row. */
export class RtpJitter {
  private readonly streams: KeyedRows;
  private readonly sums: Sums;

  constructor(streams: KeyedRows, sums: Sums) {
    this.streams = streams;
    this.sums = sums;
  }

  begin(stream: number, payloadType: number, timestamp: number, time: number): void {
    const { streams } = this;
    for (let field = Field.unreportedSamples; field < JITTER_FIELDS; field++) streams.set(stream, field, 0);
    streams.set(stream, Field.clock, UNKNOWN);
    streams.set(stream, Field.firstTimestamp, timestamp);
    streams.set(stream, Field.firstArrival, time);
    this.remember(stream, payloadType, timestamp, time);
  }

  add(lane: number, stream: number, payloadType: number, timestamp: number, time: number): void {
    const { streams } = this;
    const age = time - streams.get(stream, Field.firstArrival);
    const isSettled = age > SETTLED_MICROSECONDS;
    if (!isSettled && age >= FIRST_GUESS_MICROSECONDS) this.inferClock(stream, timestamp, age);
    const clock = streams.get(stream, Field.clock);
    if (isSettled && clock === UNKNOWN) {
      this.begin(stream, payloadType, timestamp, time);
      return;
    }
    // Key presses share a stream with speech, under another type, and repeat their first timestamp.
    if (payloadType === streams.get(stream, Field.payloadType)) {
      this.sample(stream, isSettled ? clock : 0, isSettled ? clock + 1 : CLOCK_RATES.length, timestamp, time);
    }
    this.remember(stream, payloadType, timestamp, time);
    if (clock !== UNKNOWN) this.report(lane, stream, streams.get(stream, Field.sum + clock));
  }

  private sample(stream: number, firstClock: number, endClock: number, timestamp: number, time: number): void {
    const { streams } = this;
    const ticks = ((timestamp - streams.get(stream, Field.timestamp)) | 0) * MICROSECONDS_PER_SECOND;
    const elapsed = time - streams.get(stream, Field.arrival);
    for (let clock = firstClock; clock < endClock; clock++) {
      const step = Math.abs(elapsed - ticks / CLOCK_RATES[clock]);
      let jitter = streams.get(stream, Field.jitter + clock);
      if (step <= MAX_TRANSIT_STEP_MICROSECONDS) jitter += (step - jitter) * GAIN;
      streams.set(stream, Field.jitter + clock, jitter);
      streams.increase(stream, Field.sum + clock, jitter);
    }
    streams.increase(stream, Field.unreportedSamples, 1);
  }

  private inferClock(stream: number, timestamp: number, age: number): void {
    const ticks = (timestamp - this.streams.get(stream, Field.firstTimestamp)) | 0;
    const rate = (ticks * MICROSECONDS_PER_SECOND) / age;
    for (let clock = 0; clock < CLOCK_RATES.length; clock++) {
      if (Math.abs(rate / CLOCK_RATES[clock] - 1) < CLOCK_TOLERANCE) this.streams.set(stream, Field.clock, clock);
    }
  }

  private report(lane: number, stream: number, sum: number): void {
    const { streams } = this;
    this.sums.add(lane, Measure.jitterSamples, streams.get(stream, Field.unreportedSamples));
    this.sums.add(lane, Measure.jitterMicroseconds, sum - streams.get(stream, Field.reportedSum));
    streams.set(stream, Field.unreportedSamples, 0);
    streams.set(stream, Field.reportedSum, sum);
  }

  private remember(stream: number, payloadType: number, timestamp: number, time: number): void {
    this.streams.set(stream, Field.payloadType, payloadType);
    this.streams.set(stream, Field.timestamp, timestamp);
    this.streams.set(stream, Field.arrival, time);
  }
}
