import { addBytes, entryOf, type ServiceBytes } from './usage.ts';

/** About as many bars as a window has room for. */
export const MAX_STEPS = 200;
/** From 10 ms through 1 s, 1 min and 1 h to a day, each step a multiple of the last. After that they double. */
export const FIRST_STEP_MS = 10;
const GROWTH = [2, 5, 2, 5, 2, 5, 3, 2, 2, 5, 3, 2, 3, 2, 2, 2];

export function growthAt(widenings: number): number {
  return GROWTH.at(widenings) ?? 2;
}

/** Bytes by service over time. Only steps with traffic are kept, and they widen to stay few. */
export class TimeSteps {
  stepMs = FIRST_STEP_MS;
  /** By the step's number since the Unix epoch. */
  steps = new Map<number, ServiceBytes>();
  private widenings = 0;

  /** Spreads the bytes evenly between the two times. */
  add(service: string, bytes: number, startMs: number, endMs: number): void {
    while (endMs - startMs > MAX_STEPS * this.stepMs) this.widen();
    const { stepMs } = this;
    const first = Math.floor(startMs / stepMs);
    const count = Math.max(1, Math.ceil(endMs / stepMs) - first);
    for (let index = 0; index < count; index++) {
      const step = first + index;
      const overlap = Math.min(endMs, (step + 1) * stepMs) - Math.max(startMs, step * stepMs);
      const share = count === 1 ? 1 : overlap / (endMs - startMs);
      addBytes(entryOf(this.steps, step, noBytes), service, bytes * share);
    }
    while (this.steps.size > MAX_STEPS) this.widen();
  }

  private widen(): void {
    const factor = growthAt(this.widenings++);
    const wider = new Map<number, ServiceBytes>();
    for (const [step, services] of this.steps) {
      const merged = entryOf(wider, Math.floor(step / factor), noBytes);
      for (const [service, bytes] of services) addBytes(merged, service, bytes);
    }
    this.steps = wider;
    this.stepMs *= factor;
  }
}

function noBytes(): ServiceBytes {
  return new Map();
}
