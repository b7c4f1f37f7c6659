import { setTimeout as sleep } from 'node:timers/promises';
import type { Host } from '@flowsieve/runtime';

/** The least time between passes. It gathers a burst of events into one, and bounds a fight with another writer. */
const REST_MILLISECONDS = 200;

/** Runs `task` now and after each pause, until the service stops. The returned function cuts the pause short. */
export function repeat(host: Host, what: string, pauseMilliseconds: number, task: () => Promise<void>): () => void {
  const failures = host.metrics.counter('controller_failures_total', 'Passes that failed', ['task']);
  failures.inc({ task: what }, 0);
  let wake = new AbortController();

  const loop = async (): Promise<void> => {
    while (!host.stopping.aborted) {
      wake = new AbortController();
      await task().catch((error: unknown) => {
        failures.inc({ task: what });
        host.warn(`could not ${what}; will try again`, { cause: (error as Error).message });
      });
      await sleep(pauseMilliseconds, undefined, { signal: wake.signal }).catch(() => sleep(REST_MILLISECONDS));
    }
  };
  const running = loop();
  const runSoon = (): void => {
    wake.abort();
  };
  host.stopping.addEventListener('abort', runSoon);
  host.onStop(() => running);
  return runSoon;
}
