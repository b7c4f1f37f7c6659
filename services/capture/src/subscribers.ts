import { unwatchFile, watchFile } from 'node:fs';
import { Serial } from '@flowsieve/bus';
import { FlowsieveError } from '@flowsieve/errors';
import { PlannedSubscribers, type SubscriberPlan } from '@flowsieve/flows';
import { circuitPlan, MappingPlan, poolPlan, PROBE_PLAN, readMapping } from '@flowsieve/probe';
import type { Host } from '@flowsieve/runtime';
import { type Settings, subscriberMode } from './settings.ts';

/** Polling also sees a file that is replaced by a rename or through a link, as Kubernetes does it. */
const POLL_MILLISECONDS = 1000;

export async function openSubscribers(settings: Settings, host: Host): Promise<PlannedSubscribers> {
  const [number, count] = settings.shard.split('/').map(Number);
  if (number > count) refuse(`--shard ${settings.shard}: there is no probe ${number} among ${count}`);
  const plan = await planOf(settings, host);
  if (count > 1 && plan === PROBE_PLAN) refuse('--shard divides subscribers, so it needs --subscriber-by');
  return new PlannedSubscribers(plan, { index: number - 1, count });
}

async function planOf(settings: Settings, host: Host): Promise<SubscriberPlan> {
  const { subscriberFile: file, subscriberPrefixes: pools } = settings;
  const by = subscriberMode(settings);
  if (file && by !== 'file') refuse(`--subscriber-file does not go with --subscriber-by ${by}`);
  if (pools.length > 0 && by !== 'prefix') refuse(`--subscriber-prefixes does not go with --subscriber-by ${by}`);
  switch (by) {
    case 'probe':
      return PROBE_PLAN;
    case 'prefix':
      return pools.length > 0 ? poolPlan(pools) : refuse('--subscriber-by prefix needs --subscriber-prefixes');
    case 'file':
      return followMapping(file ?? refuse('--subscriber-by file needs --subscriber-file'), host);
    default:
      return circuitPlan(by);
  }
}

async function followMapping(path: string, host: Host): Promise<SubscriberPlan> {
  const failures = host.metrics.counter('capture_mapping_failures_total', 'Changes to the mapping that were refused');
  const load = async (): Promise<void> => {
    try {
      const mapping = await readMapping(path);
      (await first).replace(mapping);
      host.log.info({ rows: mapping.rows }, 'read the subscriber file again');
    } catch (error) {
      failures.inc();
      host.log.error({ cause: (error as Error).message }, 'refused the subscriber file; the last good one holds');
    }
  };
  const loads = new Serial();
  const first = loads.run(async () => new MappingPlan(await readMapping(path)));
  // A file that changes faster than it is read needs only one more reading.
  let isQueued = false;
  const reload = (): void => {
    if (isQueued) return;
    isQueued = true;
    void loads.run(async () => {
      isQueued = false;
      if (!host.stopping.aborted) await load();
    });
  };
  watchFile(path, { interval: POLL_MILLISECONDS, persistent: false }, reload);
  host.onStop(() => {
    unwatchFile(path, reload);
  });
  return first;
}

function refuse(message: string): never {
  throw new FlowsieveError('bad-usage', message);
}
