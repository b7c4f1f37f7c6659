import { type Frame, MICROSECONDS_PER_SECOND } from '@flowsieve/packets';

/** A longer silence on the whole link is taken for a change of the capturing host's clock. */
const MAX_STEP = 60 * MICROSECONDS_PER_SECOND;

/** Time for timeouts. It follows the capture's timestamps, but never goes back and never jumps. */
export class CaptureClock {
  /** Whole seconds since the first frame. */
  seconds = 0;
  private elapsed = 0;
  private latest = -Infinity;

  advance(frame: Frame): void {
    const step = frame.time - this.latest;
    if (step <= 0 && step >= -MAX_STEP) return;
    this.latest = frame.time;
    if (step < 0 || step > MAX_STEP) return;
    this.elapsed += step;
    this.seconds = (this.elapsed / MICROSECONDS_PER_SECOND) | 0;
  }
}
