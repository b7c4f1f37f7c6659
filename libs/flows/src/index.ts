export { CaptureFlows, type ReportReader } from './capture-flows.ts';
export { CapturePackets } from './capture-packets.ts';
export type { EndReason, FlowReport, ReportKind } from './flow-report.ts';
export { DEFAULT_MAX_FLOWS, MAX_FLOWS_LIMIT, TrackerCounters, type TrackerOptions } from './tracker-options.ts';
export {
  codeOfGap,
  direction,
  GAP_CODES,
  gapCode,
  gapOfCode,
  isFromServer,
  LATER_WINDOWS,
  MAX_PACKET_SIZE,
  packetSize,
  type PacketWindow,
  packPacket,
  WINDOW_PACKETS,
} from './packet-window.ts';
export { KeyTable } from './key-table.ts';
export { type PackedReports, packReports, unpackReports } from './packed-reports.ts';
export type { PacketObserver } from './packet-observer.ts';
export { NOT_FOUND } from './slot-table.ts';
export { PlannedSubscribers } from './subscribers/planned-subscribers.ts';
export { NO_OWNER, type SubscriberPlan } from './subscribers/subscriber-plan.ts';
