// Builds reports and requests for tests.
import type { Service } from '@flowsieve/catalog';
import type { LabelledFlow } from '@flowsieve/models';
import type { QueryUsageRequest } from '@flowsieve/proto/usage';
import type { UsageBatch } from './probe-boots.ts';

export const STORE_OPTIONS = { billingTimeZone: 'UTC', usageRetentionMonths: 1200, nameSensitive: false };

export function service(id: string, sensitive: boolean = false): Service {
  return { id, class: 'general', dscp: 0, sensitive, needs: { delayMs: 200, jitterMs: 30, lossPercent: 1 } };
}

export const at = (time: string): number => Date.parse(time) * 1000;

const ADDRESS = [0, 0, 0, 0] as const;
const CALLS = service('calls');
const NOON = at('2025-03-10T12:00Z');

/** A minute of a proved call, 100 bytes up and 1,000 down. */
export function flow(
  report: Partial<LabelledFlow['report']> = {},
  label: Partial<Omit<LabelledFlow, 'report'>> = {},
): LabelledFlow {
  const countedFrom = report.countedFrom ?? NOON;
  return {
    report: {
      kind: 'final',
      sequence: null,
      endReason: 'idle',
      subscriber: 'isp/ann',
      protocol: 17,
      client: ADDRESS,
      clientPort: 0,
      server: ADDRESS,
      serverPort: 0,
      clientIsHome: true,
      start: countedFrom,
      countedFrom,
      end: countedFrom + 59e6,
      packetsUp: 1,
      packetsDown: 2,
      bytesUp: 100,
      bytesDown: 1000,
      appliedDscp: null,
      serverName: null,
      rule: undefined,
      quality: undefined,
      windows: [],
      earlierWindows: [],
      firstPackets: [],
      ...report,
    },
    service: CALLS,
    confidence: 1,
    basis: 'dns',
    application: 'zoom',
    applicationBasis: 'dns',
    ...label,
  };
}

/** Numbers the reports that have no number yet. */
export function batch(flows: LabelledFlow[], firstSequence: number = 0, rest: Partial<UsageBatch> = {}): UsageBatch {
  const losses = { droppedPackets: 0, droppedReports: 0, droppedBytes: 0 };
  const numbered = flows.map(({ report, ...label }, index) => ({
    ...label,
    report: { ...report, sequence: report.kind === 'early' ? null : (report.sequence ?? firstSequence + index) },
  }));
  return { probe: 'mirror', boot: 'first', scope: 'isp', losses, flows: numbered, ...rest };
}

export function query(groupBy: string[] = [], from = '', before = '', timeZone = ''): QueryUsageRequest {
  return { groupBy, subscriber: '', services: [], limit: 0, period: { from, before, timeZone } };
}
