export { CaptureFlows, type ReportReader } from './capture-flows.ts';
export { CapturePackets } from './capture-packets.ts';
export type { EndReason, FlowReport, ReportKind } from './flow-report.ts';
export { DEFAULT_MAX_FLOWS, type TrackerOptions } from './tracker-options.ts';
export {
  codeOfGap,
  GAP_CODES,
  gapCode,
  gapOfCode,
  isFromServer,
  LATER_WINDOWS,
  MAX_PACKET_SIZE,
  packetSize,
  type PacketWindow,
  packPacket,
} from './packet-window.ts';
