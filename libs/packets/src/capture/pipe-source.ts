import type { ByteSource } from './byte-source.ts';

/** What Linux lets a pipe hold. */
const PIPE_BYTES = 64 << 10;

/**
 * Reads a pipe or a socket through one buffer. A stream makes one for each chunk, and V8 may answer that with a full
 * collection every 64 MB. A read in the thread pool could not be given up, and would keep the process from ending.
 */
export function pipeSource(fd: number): ByteSource {
  const { Socket } = process.getBuiltinModule('node:net');
  const buffer = Buffer.allocUnsafe(PIPE_BYTES);
  let pending = buffer.subarray(0, 0);
  let wake = (): void => undefined;
  const pauseAfter = (length: number): false => {
    pending = buffer.subarray(0, length);
    wake();
    return false;
  };
  const options = { fd, writable: false, onread: { buffer, callback: pauseAfter } };
  const pipe = new Socket(options);
  for (const event of ['close', 'error'])
    pipe.on(event, () => {
      wake();
    });
  return {
    async read(target, offset, length) {
      while (pending.length === 0 && !pipe.destroyed) {
        await new Promise<void>((resolve) => {
          wake = resolve;
          pipe.resume();
        });
      }
      if (pipe.errored) throw pipe.errored;
      const copied = pending.copy(target, offset, 0, length);
      pending = pending.subarray(copied);
      return copied;
    },
    close() {
      pipe.destroy();
      return Promise.resolve();
    },
  };
}
