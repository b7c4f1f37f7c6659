import { FlowsieveError } from '@flowsieve/errors';
import type { TrackerOptions } from '@flowsieve/flows';
import { GatewayMarker, MarkTable, openNftables, tableName } from '@flowsieve/marking';
import type { LabelledFlow } from '@flowsieve/models';
import type { Host } from '@flowsieve/runtime';
import * as z from 'zod';
import { preferSmallMemory } from './small-memory.ts';

const DELAY_BUCKET_SECONDS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1];

export const markingSettings = z.object({
  mark: z.boolean().default(false).describe("set the DSCP of the interface's flows, through nftables"),
});

export interface MarkingContext {
  /** Undefined for a file. */
  interfaceName: string | undefined;
}

export interface Marking {
  /** Its observer counts packets against their class's allowance, and fills in each report's `appliedDscp`. */
  trackerOptions: Required<Pick<TrackerOptions, 'observers'>>;
  /** Takes the labels of the tracker's own reports, and needs none for final ones. It never waits for the kernel. */
  mark(flows: readonly LabelledFlow[]): void;
}

export async function startMarking(
  settings: z.output<typeof markingSettings>,
  context: MarkingContext,
  host: Host,
): Promise<Marking | undefined> {
  if (!settings.mark) return undefined;
  if (context.interfaceName === undefined) {
    throw new FlowsieveError('bad-usage', '--mark needs --interface; `flowsieve mark` marks a file');
  }
  preferSmallMemory();
  const table = await createTable(tableName(context.interfaceName), host);
  const marker = new GatewayMarker(table);
  exposeCounters(table, marker, host);
  return { trackerOptions: { observers: [marker] }, mark: marker.apply.bind(marker) };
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
