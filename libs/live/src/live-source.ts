import { setImmediate, setTimeout } from 'node:timers/promises';
import { FlowsieveError } from '@flowsieve/errors';
import type { ByteSource } from '@flowsieve/packets';
import { BLOCK_MILLISECONDS, CaptureHandle } from './capture-handle.ts';

/** The kernel cuts it into 32 blocks, so a quiet link loses nothing in a pause of 0.6 s. */
export const DEFAULT_BUFFER_MEGABYTES = 8;
/** libpcap takes the size as a 32-bit `int`. */
export const MAX_BUFFER_MEGABYTES = 2047;
/** Node cannot wait on a packet socket. Looking this often costs under 1% of a core. */
const POLL_MILLISECONDS = 10;
/** After a stop, the kernel still has to hand over its last block. */
const DRAIN_MILLISECONDS = 2 * BLOCK_MILLISECONDS + POLL_MILLISECONDS;
/** A link that is faster than we are would never let the drain end. */
const MAX_DRAIN_MILLISECONDS = 1000;

export interface LiveOptions {
  /** The kernel's buffer, which holds frames while we are busy. It is resident memory. */
  bufferMegabytes?: number;
}

/** The frames of an interface, as the bytes of a pcap file. `read` waits for as long as the link is quiet. */
export interface LiveSource extends ByteSource {
  /** Frames that the kernel dropped because its buffer was full, so far. Still readable after the end. */
  readonly dropped: number;
  /** Ends the file, after the frames that were captured up to now. */
  stop(): void;
}

/** Starts capturing at once. Close the source, or hand it to a reader that does. */
export function openInterface(name: string, options: LiveOptions = {}): LiveSource {
  const { bufferMegabytes = DEFAULT_BUFFER_MEGABYTES } = options;
  if (!Number.isInteger(bufferMegabytes) || bufferMegabytes < 1 || bufferMegabytes > MAX_BUFFER_MEGABYTES) {
    throw new FlowsieveError(
      'bad-usage',
      `the capture buffer is ${bufferMegabytes} MB, and must be a whole number from 1 to ${MAX_BUFFER_MEGABYTES}`,
    );
  }
  return new InterfaceSource(new CaptureHandle(name, bufferMegabytes * 2 ** 20));
}

class InterfaceSource implements LiveSource {
  private handle: CaptureHandle | undefined;
  private pending: Buffer = Buffer.alloc(0);
  private droppedSoFar = 0;
  private stoppedAt = Infinity;

  constructor(handle: CaptureHandle) {
    this.handle = handle;
  }

  get dropped(): number {
    return (this.droppedSoFar += this.handle?.takeDropped() ?? 0);
  }

  async read(target: Buffer, offset: number, length: number): Promise<number> {
    if (this.pending.length === 0) await this.refill();
    const copied = this.pending.copy(target, offset, 0, length);
    this.pending = this.pending.subarray(copied);
    return copied;
  }

  stop(): void {
    this.stoppedAt = Math.min(this.stoppedAt, performance.now());
  }

  close(): Promise<void> {
    this.droppedSoFar = this.dropped;
    this.handle?.close();
    this.handle = undefined;
    return Promise.resolve();
  }

  private async refill(): Promise<void> {
    // On a busy link nothing below waits, and timers, signals and sockets would never get their turn.
    await setImmediate();
    while (this.handle) {
      const sinceStop = performance.now() - this.stoppedAt;
      if (sinceStop > MAX_DRAIN_MILLISECONDS) return;
      this.pending = this.handle.take();
      if (this.pending.length > 0 || sinceStop > DRAIN_MILLISECONDS) return;
      await setTimeout(POLL_MILLISECONDS);
    }
  }
}
