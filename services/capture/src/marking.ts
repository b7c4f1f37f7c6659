import { FlowsieveError } from '@flowsieve/errors';
import { GatewayMarker, MarkTable, openNftables, tableName } from '@flowsieve/marking';
import type { Host } from '@flowsieve/runtime';
import * as z from 'zod';
import { preferSmallMemory } from './small-memory.ts';

const DELAY_BUCKET_SECONDS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1];

export const markingSettings = z.object({
  mark: z.boolean().default(false).describe("set the DSCP of the interface's flows, through nftables"),
});

/** The marker observes the tracker, and takes the labels of the tracker's own reports. Undefined if marking is off. */
export async function startMarking(
  settings: { mark: boolean; interface?: string },
  host: Host,
): Promise<GatewayMarker | undefined> {
  if (!settings.mark) return undefined;
  if (settings.interface === undefined) {
    throw new FlowsieveError('bad-usage', '--mark needs --interface; `flowsieve mark` marks a file');
  }
  preferSmallMemory();
  const table = await createTable(tableName(settings.interface), host);
  const marker = new GatewayMarker(table);
  exposeCounters(table, marker, host);
  return marker;
}

async function createTable(name: string, host: Host): Promise<MarkTable> {
  const delays = host.metrics.histogram(
    'marking_delay_seconds',
    'From the oldest verdict of a transaction until the kernel had its mark',
    DELAY_BUCKET_SECONDS,
  );
  const table = new MarkTable(openNftables(), {
    name,
    warn: host.warn.bind(host),
    onCommit: delays.observe.bind(delays),
  });
  host.onStop(() => table.close());
  await table.create();
  host.log.info({ table: `inet ${name}` }, 'marking');
  return table;
}

function exposeCounters(table: MarkTable, marker: GatewayMarker, { metrics }: Host): void {
  const { counters } = table;
  metrics.gaugeOf('marking_entries', 'In the nftables maps; a marked flow has two', () => table.size);
  metrics.gaugeOf('marking_entries_waiting', 'Changes that the kernel has yet to take', () => table.waiting);
  metrics.gaugeOf('marking_bypassed', '1 while flow offloading is on', () => Number(table.isBypassed));
  metrics.counterOf('marking_changes_total', 'Entries added, changed or removed', () => counters.changes);
  metrics.counterOf('marking_refused_total', 'Entries that found the maps full', () => counters.refused);
  metrics.counterOf('marking_failures_total', 'Calls that nftables refused', () => counters.failures);
  metrics.counterOf('marking_demotions_total', 'Bulk transfers taken out of a priority class', () => marker.demotions);
}
