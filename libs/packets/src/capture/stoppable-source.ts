import { setImmediate } from 'node:timers/promises';
import type { ByteSource } from './byte-source.ts';

/** Files are read synchronously, and a signal is only seen when the event loop gets a turn. */
const TURN_MILLISECONDS = 50;
/** Ctrl-C reaches a pipe's writer too, and tcpdump then writes what it has held back. */
const PIPE_GRACE_MILLISECONDS = 300;

/** A source that ends once `stopSignal` aborts, even if it is waiting for data. */
export function stoppableSource(opening: Promise<ByteSource>, isPipe: boolean, stopSignal: AbortSignal): ByteSource {
  let turnAt = performance.now();
  let hasEnded = false;
  let endRead: ((length: 0) => void) | undefined;
  const end = (): void => {
    hasEnded = true;
    endRead?.(0);
  };
  const onStop = isPipe ? () => setTimeout(end, PIPE_GRACE_MILLISECONDS) : end;
  stopSignal.addEventListener('abort', onStop);
  return {
    async read(target, offset, length) {
      if (performance.now() - turnAt > TURN_MILLISECONDS) {
        await setImmediate();
        turnAt = performance.now();
      }
      if (hasEnded) return 0;
      return new Promise((resolve, reject) => {
        endRead = resolve;
        opening.then((source) => source.read(target, offset, length)).then(resolve, reject);
      });
    },
    async close() {
      stopSignal.removeEventListener('abort', onStop);
      await (await opening).close();
    },
  };
}
