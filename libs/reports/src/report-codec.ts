import type { RuleMatch } from '@flowsieve/catalog';
import type { EndReason, FlowReport } from '@flowsieve/flows';
import type { Address } from '@flowsieve/packets';
import { type Origin, type Report, ReportKind } from '@flowsieve/proto/reports';
import type { FlowQuality } from '@flowsieve/quality';
import { packWindow, WindowReader } from './window-codec.ts';

/** Where a report's addresses were not sent, or not unsealed. */
export const NO_ADDRESS: Address = [0, 0, 0, 0];
export const MATRIX_VERSION = 1;
export const WORD = 2 ** 32;

const FINAL_KINDS: Record<EndReason, ReportKind> = {
  idle: ReportKind.REPORT_KIND_IDLE,
  closed: ReportKind.REPORT_KIND_CLOSED,
  evicted: ReportKind.REPORT_KIND_EVICTED,
  stopped: ReportKind.REPORT_KIND_STOPPED,
};
const END_REASONS = new Map(Object.entries(FINAL_KINDS).map(([reason, kind]) => [kind, reason as EndReason]));
const NO_SUMS: number[] = [];

/** What a report's batch adds to it. */
interface BatchFields {
  firstSequence: number;
  rule: number;
  sealedEnds: Uint8Array;
  sendsPackets: boolean;
}

export function toMessage(report: FlowReport, batch: BatchFields): Report {
  const { kind, quality = NO_SUMS } = report;
  const start = Math.round(report.start);
  const unended = kind === 'early' ? ReportKind.REPORT_KIND_EARLY : ReportKind.REPORT_KIND_PERIODIC;
  return {
    kind: report.endReason ? FINAL_KINDS[report.endReason] : unended,
    sequenceOffset: report.sequence === null ? 0 : report.sequence - batch.firstSequence,
    subscriber: report.subscriber ?? '',
    protocol: report.protocol,
    sealedEnds: batch.sealedEnds,
    end: Math.round(report.end),
    duration: Math.round(report.end) - start,
    countedAfter: Math.round(report.countedFrom) - start,
    packetsUp: report.packetsUp,
    packetsDown: report.packetsDown,
    bytesUp: report.bytesUp,
    bytesDown: report.bytesDown,
    rule: batch.rule,
    windows: report.windows.map(packWindow),
    quality: quality.map((sum) => sum % WORD),
    qualityHigh: quality.some((sum) => sum >= WORD) ? quality.map((sum) => Math.floor(sum / WORD)) : NO_SUMS,
    earlierWindows: report.earlierWindows.map(packWindow),
    firstPackets: batch.sendsPackets ? [...report.firstPackets] : [],
    serverIsHome: !report.clientIsHome,
    appliedDscp: report.appliedDscp ?? undefined,
  };
}

/** The report's addresses are left for the caller to unseal. */
export function fromMessage(
  message: Report,
  origin: Origin,
  scope: string,
  rule: RuleMatch | undefined,
  windows: WindowReader = new WindowReader(),
): FlowReport {
  const isEarly = message.kind === ReportKind.REPORT_KIND_EARLY;
  const endReason = END_REASONS.get(message.kind) ?? null;
  const start = message.end - message.duration;
  return {
    kind: isEarly ? 'early' : endReason ? 'final' : 'periodic',
    sequence: isEarly ? null : origin.firstSequence + message.sequenceOffset,
    endReason,
    subscriber: message.subscriber === '' ? scope : `${scope}/${message.subscriber}`,
    protocol: message.protocol,
    client: NO_ADDRESS,
    clientPort: 0,
    server: NO_ADDRESS,
    serverPort: 0,
    clientIsHome: !message.serverIsHome,
    start,
    countedFrom: start + message.countedAfter,
    end: message.end,
    packetsUp: message.packetsUp,
    packetsDown: message.packetsDown,
    bytesUp: message.bytesUp,
    bytesDown: message.bytesDown,
    quality: joinQuality(message),
    appliedDscp: message.appliedDscp ?? null,
    serverName: null,
    rule,
    windows: windows.read(message.windows),
    earlierWindows: windows.read(message.earlierWindows),
    firstPackets: message.firstPackets,
  };
}

function joinQuality({ quality, qualityHigh }: Report): FlowQuality | undefined {
  if (quality.length === 0) return undefined;
  return qualityHigh.length === 0 ? quality : quality.map((low, index) => low + (qualityHigh.at(index) ?? 0) * WORD);
}
