import { type FlowReport, LATER_WINDOWS, WINDOW_PACKETS } from '@flowsieve/flows';
import { type Report, ReportKind, type Window } from '@flowsieve/proto/reports';
import { requireValid } from './refusal.ts';
import { WORD } from './report-codec.ts';
import { SEALED_LENGTHS } from './sealing.ts';
import { PACKED_BYTES } from './window-codec.ts';

const MAX_WINDOWS = 1 + LATER_WINDOWS;
const MAX_FIRST_PACKETS = 16;
const MAX_FIRST_PACKET_BYTES = 1500;
/** Leaves room for later measures. */
const MAX_QUALITY_SUMS = 64;
const MAX_DSCP = 63;
/** Above a report with no windows or packets. */
const FIXED_BYTES = 512;
const WINDOW_BYTES = 128;
/** Printable, so that it is safe in any store. */
export const SUBSCRIBER_NAME = /^\P{C}{0,128}$/u;

/** A signature proves who sent a report, but not that it makes sense. */
export function checkReport(message: Report): void {
  const { kind, end, duration, countedAfter, quality, qualityHigh, windows, earlierWindows, firstPackets } = message;
  requireValid(kind >= ReportKind.REPORT_KIND_EARLY && kind <= ReportKind.REPORT_KIND_STOPPED, "a report's kind");
  requireValid(SUBSCRIBER_NAME.test(message.subscriber), "a subscriber's name");
  requireValid(message.protocol <= 0xff && (message.appliedDscp ?? 0) <= MAX_DSCP, 'a protocol or DSCP');
  requireValid(SEALED_LENGTHS.includes(message.sealedEnds.length), 'the length of sealed ends');
  requireValid(
    isCount(end) && isCount(duration) && isCount(countedAfter) && countedAfter <= duration && duration <= end,
    'a time',
  );
  requireValid(
    isPlausible(message.bytesUp, message.packetsUp) && isPlausible(message.bytesDown, message.packetsDown),
    'a count of bytes',
  );
  requireValid(
    quality.length <= MAX_QUALITY_SUMS &&
      qualityHigh.length <= quality.length &&
      qualityHigh.every((high) => isCount(high * WORD)),
    'a quality sum',
  );
  requireValid(areWindows(windows) && areWindows(earlierWindows), 'a window');
  requireValid(
    firstPackets.length <= MAX_FIRST_PACKETS && firstPackets.every(({ length }) => length <= MAX_FIRST_PACKET_BYTES),
    'a packet',
  );
}

/** At least the size of a report, for keeping messages under their limit. */
export function sizeBound(report: FlowReport): number {
  const { subscriber, windows, earlierWindows, firstPackets, quality } = report;
  const variable =
    3 * (subscriber?.length ?? 0) + 10 * (quality?.length ?? 0) + firstPackets.length * (MAX_FIRST_PACKET_BYTES + 4);
  return FIXED_BYTES + variable + (windows.length + earlierWindows.length) * WINDOW_BYTES;
}

export function isCount(value: number): boolean {
  return Number.isSafeInteger(value) && value >= 0;
}

/** No frame that a capture can hold is larger than this. */
function isPlausible(bytes: number, packets: number): boolean {
  return isCount(bytes) && bytes <= packets * 2 ** 20;
}

function areWindows(windows: readonly Window[]): boolean {
  return windows.length <= MAX_WINDOWS && windows.every(isWindow);
}

function isWindow({ packets: { length } }: Window): boolean {
  return length % PACKED_BYTES === 0 && length <= PACKED_BYTES * WINDOW_PACKETS;
}
