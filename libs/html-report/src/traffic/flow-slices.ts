import type { FlowReport, PacketObserver } from '@flowsieve/flows';
import type { Packet } from '@flowsieve/packets';
import { FIRST_STEP_MS, growthAt, MAX_STEPS, type TimeSteps } from './time-steps.ts';
import { entryOf } from './usage.ts';

/** Bytes that a flow carried between two times, in microseconds. */
export interface Slice {
  start: number;
  end: number;
  bytes: number;
}

interface Sliced {
  /** Slices within one step of this length are merged. It widens as the timeline's does, so none straddles two of those. */
  step: number;
  widenings: number;
  slices: Slice[];
}

/** Of all open flows, besides the newest of each: about 100 MB. Past it, a flow's newest slice grows instead. */
const MAX_SLICES = 1_000_000;

/** A flow's newest slice is a row of numbers, so that most packets touch no object. No bytes means no slice. */
const Newest = { start: 0, end: 1, bytes: 2, step: 3, columns: 4 } as const;

/** Notes when each flow's bytes came, since a report says only how many did. */
export class FlowSlices implements PacketObserver {
  private readonly timeline: TimeSteps;
  private newest = new Float64Array(1024 * Newest.columns);
  private readonly earlier = new Map<number, Sliced>();
  private readonly reported = new Map<FlowReport, Slice[]>();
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
    this.count -= slices.length;
    slices.push(this.takeNewest(flow));
    this.reported.set(report, slices);
  }

  /** Once for each report. One whose packets were not watched is a single slice. */
  take(report: FlowReport): Slice[] {
    const slices = this.reported.get(report);
    this.reported.delete(report);
    return slices ?? [{ start: report.countedFrom, end: report.end, bytes: report.bytesUp + report.bytesDown }];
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

  private takeNewest(flow: number): Slice {
    const { newest } = this;
    const row = flow * Newest.columns;
    const slice = {
      start: newest[row + Newest.start],
      end: newest[row + Newest.end],
      bytes: newest[row + Newest.bytes],
    };
    newest[row + Newest.bytes] = 0;
    return slice;
  }

  /** Returns the step that the flow's slices have now. */
  private setAside(flow: number): number {
    const own = entryOf(this.earlier, flow, () => ({ step: 1000 * FIRST_STEP_MS, widenings: 0, slices: [] }));
    own.slices.push(this.takeNewest(flow));
    this.count++;
    while (own.slices.length > MAX_STEPS) this.coarsen(own);
    return own.step;
  }

  private coarsen(own: Sliced): void {
    const merged: Slice[] = [];
    own.step *= growthAt(own.widenings++);
    for (const slice of own.slices) {
      const last = merged.at(-1);
      if (last && shareStep(own.step, last.start, slice.start)) extend(last, slice);
      else merged.push(slice);
    }
    this.count -= own.slices.length - merged.length;
    own.slices = merged;
  }
}

function shareStep(step: number, first: number, second: number): boolean {
  return Math.floor(first / step) === Math.floor(second / step);
}

function extend(slice: Slice, { start, end, bytes }: Slice): void {
  slice.start = Math.min(slice.start, start);
  slice.end = Math.max(slice.end, end);
  slice.bytes += bytes;
}
