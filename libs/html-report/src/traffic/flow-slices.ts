import type { FlowReport, PacketObserver } from '@flowsieve/flows';
import type { Packet } from '@flowsieve/packets';
import { FIRST_STEP_MS, growthAt, MAX_STEPS, type TimeSteps } from './time-steps.ts';
import { entryOf } from './usage.ts';

/** A slice is the bytes that a flow carried between two times, in microseconds. As objects, they kept the collector busy. */
const Slice = { start: 0, end: 1, bytes: 2, columns: 3 } as const;

interface Sliced {
  /** Slices within one step of this length are merged. It widens as the timeline's does, so none straddles two of those. */
  step: number;
  widenings: number;
  slices: number[];
}

/** Of all open flows, besides the newest of each: about 40 MB. Past it, a flow's newest slice grows instead. */
const MAX_SLICES = 1_000_000;

/** A flow's newest slice is a row of numbers, so that most packets touch no object. No bytes means no slice. */
const Newest = { start: 0, end: 1, bytes: 2, step: 3, columns: 4 } as const;

/** Notes when each flow's bytes came, since a report says only how many did. */
export class FlowSlices implements PacketObserver {
  private readonly timeline: TimeSteps;
  private newest = new Float64Array(1024 * Newest.columns);
  private readonly earlier = new Map<number, Sliced>();
  private readonly reported = new Map<FlowReport, number[]>();
  private count = 0;

  /** Slices need be no finer than the steps of the `timeline` that they will go into. */
  constructor(timeline: TimeSteps) {
    this.timeline = timeline;
  }

  packet(flow: number, { time, ipLength }: Packet, _fromClient: boolean, isCopy: boolean): void {
    if (isCopy) return;
    const row = flow * Newest.columns;
    if (row >= this.newest.length) this.grow(row);
    const { newest } = this;
    if (newest[row + Newest.bytes] === 0) this.begin(row, time, 0);
    else if (!shareStep(newest[row + Newest.step], newest[row + Newest.start], time) && this.count < MAX_SLICES)
      this.begin(row, time, this.setAside(flow));
    newest[row + Newest.start] = Math.min(newest[row + Newest.start], time);
    newest[row + Newest.end] = Math.max(newest[row + Newest.end], time);
    newest[row + Newest.bytes] += ipLength;
  }

  report(flow: number, report: FlowReport): void {
    if (!this.newest[flow * Newest.columns + Newest.bytes]) return;
    const slices = this.earlier.get(flow)?.slices ?? [];
    this.earlier.delete(flow);
    this.count -= slices.length / Slice.columns;
    this.moveNewest(flow, slices);
    this.reported.set(report, slices);
  }

  /** Adds a flow to the timeline, once for each report. One whose packets were not watched is a single slice. */
  spread(report: FlowReport, service: string): void {
    const slices = this.reported.get(report) ?? [report.countedFrom, report.end, report.bytesUp + report.bytesDown];
    this.reported.delete(report);
    for (let at = 0; at < slices.length; at += Slice.columns) {
      this.timeline.add(
        service,
        slices[at + Slice.bytes],
        slices[at + Slice.start] / 1000,
        slices[at + Slice.end] / 1000,
      );
    }
  }

  private grow(row: number): void {
    const larger = new Float64Array(2 * row);
    larger.set(this.newest);
    this.newest = larger;
  }

  private begin(row: number, time: number, leastStep: number): void {
    this.newest[row + Newest.start] = this.newest[row + Newest.end] = time;
    this.newest[row + Newest.step] = Math.max(leastStep, 1000 * this.timeline.stepMs);
  }

  private moveNewest(flow: number, slices: number[]): void {
    const { newest } = this;
    const row = flow * Newest.columns;
    slices.push(newest[row + Newest.start], newest[row + Newest.end], newest[row + Newest.bytes]);
    newest[row + Newest.bytes] = 0;
  }

  /** Returns the step that the flow's slices have now. */
  private setAside(flow: number): number {
    const own = entryOf(this.earlier, flow, unsliced);
    this.moveNewest(flow, own.slices);
    this.count++;
    while (own.slices.length > MAX_STEPS * Slice.columns) this.coarsen(own);
    return own.step;
  }

  private coarsen(own: Sliced): void {
    const { slices } = own;
    own.step *= growthAt(own.widenings++);
    let last = 0;
    for (let at = Slice.columns; at < slices.length; at += Slice.columns) {
      if (shareStep(own.step, slices[last + Slice.start], slices[at + Slice.start])) {
        extend(slices, last, at);
        this.count--;
      } else {
        slices.copyWithin((last += Slice.columns), at, at + Slice.columns);
      }
    }
    slices.length = last + Slice.columns;
  }
}

function unsliced(): Sliced {
  return { step: 1000 * FIRST_STEP_MS, widenings: 0, slices: [] };
}

function shareStep(step: number, first: number, second: number): boolean {
  return Math.floor(first / step) === Math.floor(second / step);
}

function extend(slices: number[], at: number, by: number): void {
  slices[at + Slice.start] = Math.min(slices[at + Slice.start], slices[by + Slice.start]);
  slices[at + Slice.end] = Math.max(slices[at + Slice.end], slices[by + Slice.end]);
  slices[at + Slice.bytes] += slices[by + Slice.bytes];
}
