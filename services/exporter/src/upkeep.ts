import { setTimeout as sleep } from 'node:timers/promises';
import type { Host } from '@flowsieve/runtime';
import type { UsageStore } from '@flowsieve/usage';

/** A longer pause sums more reports into each write of a rollup, but leaves more of the journal for queries to read. */
const PAUSE_MILLISECONDS = 30_000;

/** Folds the journals and deletes what is past its retention, until the service stops. */
export function keepUp(store: UsageStore, host: Host): void {
  const { metrics, stopping } = host;
  const finished = metrics.gauge(
    'usage_upkeep_timestamp_seconds',
    'When folding and expiry last had nothing left to do',
  );
  finished.setToCurrentTime();
  const run = async (): Promise<void> => {
    while (!stopping.aborted) {
      const isBehind = await host.persist('fold and expire usage', () => store.keepUp());
      if (!isBehind) finished.setToCurrentTime();
      await sleep(isBehind ? 0 : PAUSE_MILLISECONDS, undefined, { signal: stopping });
    }
  };
  const done = run().catch(host.fail);
  host.onStop(() => done);
}
