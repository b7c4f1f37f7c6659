import { streamSource } from '@flowsieve/packets';
import { CaptureFlows } from './capture-flows.ts';
import type { FlowReport } from './flow-report.ts';
import type { TrackerCounters, TrackerOptions } from './flow-tracker.ts';

/** The flows of a capture in memory, in the order in which they started. */
export async function track(
  capture: Buffer,
  options: TrackerOptions = {},
): Promise<{ flows: FlowReport[]; counters: TrackerCounters }> {
  const flows: FlowReport[] = [];
  const { counters } = await new CaptureFlows({ maxFlows: 1000, ...options }).read(
    streamSource([capture]),
    (reports) => {
      flows.push(...reports);
    },
  );
  return { flows: flows.sort((a, b) => a.start - b.start), counters };
}
