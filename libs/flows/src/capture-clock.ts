import { MICROSECONDS_PER_SECOND, type Packet } from '@flowsieve/packets';

/** A longer silence on the whole link is taken for a change of the capturing host's clock. */
export const MAX_STEP = 60 * MICROSECONDS_PER_SECOND;
/** Fewer in a row come from another interface, whose clock is behind. */
const PACKETS_TO_GO_BACK = 1000;

/** Time for timeouts. It follows the capture's timestamps, but never goes back and never jumps. */
export class CaptureClock {
  /** Whole seconds since the first packet. */
  seconds = 0;
  /** The same in microseconds. */
  elapsed = 0;
  private packetsFarBehind = 0;
  private latest = -Infinity;

  advance(packet: Packet): void {
    const step = packet.time - this.latest;
    this.packetsFarBehind = step < -MAX_STEP ? this.packetsFarBehind + 1 : 0;
    if (step <= 0 && this.packetsFarBehind < PACKETS_TO_GO_BACK) return;
    this.latest = packet.time;
    if (step > 0 && step <= MAX_STEP) this.add(step);
  }

  /** For a live link, on which time passes with no packet. */
  idle(microseconds: number): void {
    this.latest += microseconds;
    this.add(microseconds);
  }

  private add(step: number): void {
    this.elapsed += step;
    this.seconds = (this.elapsed / MICROSECONDS_PER_SECOND) | 0;
  }
}
