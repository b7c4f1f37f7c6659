import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Handler, Message } from './bus.ts';

const FIRST_PAUSE_MILLISECONDS = 100;
const LONGEST_PAUSE_MILLISECONDS = 5000;

/** Tries until `attempt` succeeds, or throws once `signal` has aborted. Pauses vary, so that clients do not return at once. */
export async function retry<Result>(
  attempt: () => Promise<Result> | Result,
  signal: AbortSignal,
  onFailure: (error: Error) => void,
): Promise<Result> {
  for (let pause = FIRST_PAUSE_MILLISECONDS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLISECONDS)) {
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      onFailure(error as Error);
      await sleep(pause * (0.5 + Math.random() / 2), undefined, { signal });
    }
  }
}

/** Throws only if the handler fails after `stopping` has aborted. */
export function handleUntilDone(
  handler: Handler,
  messages: Message[],
  stopping: AbortSignal,
  log: Logger,
): Promise<void> {
  return retry(
    () => handler(messages),
    stopping,
    ({ message }) => {
      log.warn({ cause: message }, 'messages could not be handled; will try again');
    },
  );
}
