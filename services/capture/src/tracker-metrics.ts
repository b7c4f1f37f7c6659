import type { CaptureFlows, TrackerCounters } from '@flowsieve/flows';
import type { Metrics } from '@flowsieve/runtime';
import type { Source } from './source.ts';

const TOTALS: [keyof TrackerCounters, name: string, help: string][] = [
  ['frames', 'capture_packets_total', 'Frames that were read'],
  ['notIp', 'capture_not_ip_packets_total', 'Frames with no IP packet'],
  ['otherShards', 'capture_other_shard_packets_total', 'Packets that are left to other probes'],
  ['duplicates', 'capture_duplicate_packets_total', 'Copies of a packet, which are not counted again'],
  ['evictions', 'capture_evicted_flows_total', 'Flows that a full table has ended early'],
];

/** Returns the function to call with a finished pass's counters, since the tracker starts each pass from 0. */
export function exposeTracker(flows: CaptureFlows, source: Source, metrics: Metrics): (pass: TrackerCounters) => void {
  const earlier = new Map(TOTALS.map(([key]) => [key, 0]));
  for (const [key, name, help] of TOTALS) {
    metrics.counterOf(name, help, () => (earlier.get(key) ?? 0) + flows.counters[key]);
  }
  metrics.counterOf('capture_dropped_packets_total', 'Frames that the kernel dropped', () => source.dropped);
  metrics.gaugeOf('capture_flows', 'Flows in progress', () => flows.flowsInProgress);
  return (pass) => {
    for (const [key, total] of earlier) earlier.set(key, total + pass[key]);
  };
}
