import { type FlowQuality, Measure, QUALITY_LENGTH } from './flow-quality.ts';

/** What has been measured of each flow. A `lane` is one direction of one flow: twice the flow, plus the direction. */
export class Sums {
  private readonly values: Float64Array;

  constructor(capacity: number) {
    this.values = new Float64Array(capacity * QUALITY_LENGTH);
  }

  add(lane: number, measure: number, amount: number): void {
    this.values[(lane >> 1) * QUALITY_LENGTH + measure + (lane & 1)] += amount;
  }

  addRoundTrip(lane: number, microseconds: number, isPrompt: boolean): void {
    if (microseconds < 0) return;
    this.add(lane, Measure.rttSamples, 1);
    this.add(lane, Measure.rttMicroseconds, microseconds);
    if (!isPrompt) return;
    this.add(lane, Measure.promptSamples, 1);
    this.add(lane, Measure.promptMicroseconds, microseconds);
  }

  clear(flow: number): void {
    for (let at = flow * QUALITY_LENGTH; at < (flow + 1) * QUALITY_LENGTH; at++) this.values[at] = 0;
  }

  take(flow: number): FlowQuality | undefined {
    const first = flow * QUALITY_LENGTH;
    let length = QUALITY_LENGTH;
    while (length > 0 && this.values[first + length - 1] <= 0) length--;
    if (length === 0) return undefined;
    // A packet that was given up for lost in the last report, and then came, leaves a sum below zero.
    const quality = new Array<number>(length);
    for (let at = 0; at < length; at++) quality[at] = Math.max(0, Math.round(this.values[first + at]));
    this.clear(flow);
    return quality;
  }
}
