import { MICROSECONDS_PER_SECOND } from '@flowsieve/packets';
import { reservedArray } from './reserved-array.ts';
import { NOT_FOUND } from './slot-table.ts';
import { nextWindowOffset } from './window-recorder.ts';

/** What the service level's matrix holds. */
const VERDICT_PACKETS = 20;
/** From a flow's first data packet. */
const DEADLINE_MICROSECONDS = MICROSECONDS_PER_SECOND;
const NO_DATA_YET = 0;
const NEVER = 2 ** 32 - 1;

/** Says when a flow in progress is worth a verdict: at a rule's match, at each full window, or at a deadline. */
export class VerdictSchedule {
  /** For each flow, the count of data packets at which it is next due. */
  private readonly dueAt: Uint32Array;
  private readonly deadlines: Float64Array;
  /** Pairs of a flow and its deadline, earliest first from `head` on. */
  private waiting: number[] = [];
  private head = 0;

  constructor(capacity: number) {
    this.dueAt = reservedArray(Uint32Array, capacity);
    this.deadlines = reservedArray(Float64Array, capacity);
  }

  open(flow: number): void {
    this.dueAt[flow] = NO_DATA_YET;
  }

  cancel(flow: number): void {
    this.dueAt[flow] = NEVER;
  }

  /** Call after each data packet. `now` is in microseconds of the capture clock. */
  isDue(flow: number, hasRule: boolean, dataPackets: number, now: number): boolean {
    const { dueAt } = this;
    if (dueAt[flow] === NEVER) return false;
    if (hasRule) {
      this.cancel(flow);
      return true;
    }
    if (dueAt[flow] === NO_DATA_YET) {
      dueAt[flow] = VERDICT_PACKETS;
      this.waiting.push(flow, (this.deadlines[flow] = now + DEADLINE_MICROSECONDS));
    }
    if (dataPackets < dueAt[flow]) return false;
    dueAt[flow] = Math.min(NEVER, nextWindowOffset(dataPackets - VERDICT_PACKETS) + VERDICT_PACKETS);
    return true;
  }

  /** The next flow whose deadline has passed with no verdict, or `NOT_FOUND`. */
  takeOverdue(now: number): number {
    const { waiting } = this;
    while (this.head < waiting.length && waiting[this.head + 1] <= now) {
      const flow = waiting[this.head++];
      if (waiting[this.head++] === this.deadlines[flow] && this.dueAt[flow] === VERDICT_PACKETS) {
        this.deadlines[flow] = NaN;
        return flow;
      }
    }
    if (2 * this.head > waiting.length) {
      this.waiting = waiting.slice(this.head);
      this.head = 0;
    }
    return NOT_FOUND;
  }

  clear(): void {
    this.waiting = [];
    this.head = 0;
  }
}
