import { setTimeout as sleep } from 'node:timers/promises';
import { type ByteSource, type CaptureEnd, type CaptureReader, Frame } from '@flowsieve/packets';

/** Frames that are due within this go out together. */
const LEAST_PAUSE_MILLISECONDS = 2;
/** A longer silence is taken for a change of the capturing host's clock, as in `CaptureClock`. */
const LONGEST_PAUSE_MICROSECONDS = 60e6;

/** Reads a capture as if it were happening now: at its own pace, and with its times moved to the present. */
export class PacedReader {
  private readonly reader: CaptureReader;
  private readonly wait: (pause: Promise<void>) => Promise<void>;
  private readonly signal: AbortSignal | undefined;

  /** `wait` may do other work during a pause. */
  constructor(reader: CaptureReader, wait: (pause: Promise<void>) => Promise<void>, signal: AbortSignal | undefined) {
    this.reader = reader;
    this.wait = wait;
    this.signal = signal;
  }

  read(source: ByteSource, onFrame: (frame: Frame) => void, afterFrames: () => Promise<void>): Promise<CaptureEnd> {
    const { signal } = this;
    const frames: Frame[] = [];
    let shift: number | undefined;
    let latest = -Infinity;
    const keep = (frame: Frame): void => {
      shift ??= Date.now() * 1000 - frame.time;
      if (latest > -Infinity && frame.time + shift - latest > LONGEST_PAUSE_MICROSECONDS) shift = latest - frame.time;
      latest = Math.max(latest, frame.time + shift);
      frames.push(Object.assign(new Frame(frame.bytes), frame, { time: frame.time + shift }));
    };
    return this.reader.read(source, keep, async () => {
      for (const frame of frames.splice(0)) {
        if (frame.time / 1000 - Date.now() > LEAST_PAUSE_MILLISECONDS) {
          await afterFrames();
          await this.wait(sleep(frame.time / 1000 - Date.now(), undefined, { signal }).catch(() => undefined));
        }
        if (signal?.aborted) break;
        onFrame(frame);
      }
      await afterFrames();
    });
  }
}
