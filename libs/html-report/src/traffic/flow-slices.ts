import type { FlowReport, PacketObserver } from '@flowsieve/flows';
import type { Packet } from '@flowsieve/packets';
import { FIRST_STEP_MS, growthAt, MAX_STEPS } from './time-steps.ts';

/** Bytes that a flow carried between two times, in microseconds. */
export interface Slice {
  start: number;
  end: number;
  bytes: number;
}

interface Sliced {
  /** A slice lies within one step of this length. It widens as the timeline's does, so no slice straddles two of those. */
  step: number;
  widenings: number;
  slices: Slice[];
}

/** Of all open flows, besides the first of each: about 100 MB. Past it, a flow's last slice grows instead. */
const MAX_SLICES = 1_000_000;

/** Notes when each flow's bytes came, since a report says only how many did. */
export class FlowSlices implements PacketObserver {
  private readonly flows: (Sliced | undefined)[] = [];
  private readonly reported = new Map<FlowReport, Slice[]>();
  private count = 0;

  packet(flow: number, { time, ipLength }: Packet, _fromClient: boolean, isCopy: boolean): void {
    if (isCopy) return;
    const own = this.flows[flow];
    if (!own) {
      this.flows[flow] = {
        step: 1000 * FIRST_STEP_MS,
        widenings: 0,
        slices: [{ start: time, end: time, bytes: ipLength }],
      };
      return;
    }
    const last = own.slices[own.slices.length - 1];
    if (shareStep(own, last.start, time) || this.count >= MAX_SLICES) {
      extend(last, time, time, ipLength);
      return;
    }
    this.count++;
    own.slices.push({ start: time, end: time, bytes: ipLength });
    while (own.slices.length > MAX_STEPS) this.coarsen(own);
  }

  report(flow: number, report: FlowReport): void {
    const own = this.flows[flow];
    if (!own) return;
    this.reported.set(report, own.slices);
    this.count -= own.slices.length - 1;
    this.flows[flow] = undefined;
  }

  /** Once for each report. One whose packets were not watched is a single slice. */
  take(report: FlowReport): Slice[] {
    const slices = this.reported.get(report);
    this.reported.delete(report);
    return slices ?? [{ start: report.countedFrom, end: report.end, bytes: report.bytesUp + report.bytesDown }];
  }

  private coarsen(own: Sliced): void {
    const merged: Slice[] = [];
    own.step *= growthAt(own.widenings++);
    for (const slice of own.slices) {
      const last = merged.at(-1);
      if (last && shareStep(own, last.start, slice.start)) extend(last, slice.start, slice.end, slice.bytes);
      else merged.push(slice);
    }
    this.count -= own.slices.length - merged.length;
    own.slices = merged;
  }
}

function shareStep({ step }: Sliced, first: number, second: number): boolean {
  return Math.floor(first / step) === Math.floor(second / step);
}

function extend(slice: Slice, start: number, end: number, bytes: number): void {
  slice.start = Math.min(slice.start, start);
  slice.end = Math.max(slice.end, end);
  slice.bytes += bytes;
}
