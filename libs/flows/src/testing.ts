import { formatAddress, streamSource } from '@flowsieve/packets';
import { CaptureFlows, type ReadingOptions } from './capture-flows.ts';
import type { FlowReport } from './flow-report.ts';
import type { TrackerCounters } from './tracker-options.ts';

export type TrackedFlow = Omit<FlowReport, 'client' | 'server'> & { client: string; server: string };

/** The flows of a capture in memory, in the order in which they started. */
export async function track(
  capture: Buffer,
  options: ReadingOptions = {},
): Promise<{ flows: TrackedFlow[]; counters: TrackerCounters }> {
  const flows: TrackedFlow[] = [];
  const { counters } = await new CaptureFlows({ maxFlows: 1000, ...options }).read(
    streamSource([capture]),
    (reports) => {
      for (const report of reports) {
        flows.push({ ...report, client: formatAddress(report.client), server: formatAddress(report.server) });
      }
    },
  );
  return { flows: flows.sort((a, b) => a.start - b.start), counters };
}
