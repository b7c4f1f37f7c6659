import type { KeyObject } from 'node:crypto';
import { type Message, runsWithin } from '@flowsieve/bus';
import { ID_PATTERN, RULE_BASES, type RuleBasis, type RuleMatch } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import { type MatchedRule, type Origin, ReportBatch } from '@flowsieve/proto/reports';
import { encodeReports, ReportDecoder } from './encoded-reports.ts';
import { decodeOrRefuse, Refusal, requireValid } from './refusal.ts';
import { fromMessage, MATRIX_VERSION, toMessage } from './report-codec.ts';
import { isCount, sizeBound } from './report-limits.ts';
import { NONCE_BYTES, Sealer } from './sealing.ts';
import { MAX_MESSAGE_BYTES, type ProbeIdentity, type Probes, signAsProbe, verifyProbe } from './signing.ts';
import { REPORTS_TOPIC } from './topics.ts';

/** Leaves room for the origin and the signature. */
export const MAX_REPORTS_BYTES = MAX_MESSAGE_BYTES - (16 << 10);
export const MAX_BATCH_REPORTS = 4096;
const BOOT = /^[\w-]{1,64}$/;
const MAX_KEY_BYTES = 64;
const NO_BYTES = new Uint8Array();

/** What a probe says of itself in each batch. */
export type ProbeState = Pick<
  Origin,
  'boot' | 'catalogRevision' | 'modelVersion' | 'droppedPackets' | 'droppedReports' | 'droppedBytes'
>;

export interface WriterOptions {
  probe: ProbeIdentity;
  /** Without it, no addresses are sent. */
  sealingKey?: KeyObject;
  /** Sends the first packets whole, payload and addresses included. */
  sendsPackets?: boolean;
}

/** A probe's batch, with its signature checked. `reports[n]` was read from `messages[n]`. */
export interface ReceivedReports {
  probe: string;
  scope: string;
  origin: Origin;
  messages: Uint8Array[];
  reports: FlowReport[];
}

/** Turns a probe's reports into signed messages. */
export class ReportWriter {
  private readonly options: WriterOptions;
  private readonly sealer: Sealer | undefined;

  constructor(options: WriterOptions) {
    this.options = options;
    this.sealer = options.sealingKey && new Sealer(options.sealingKey);
  }

  /** Cuts reports into lists that each fit a message. */
  split(reports: readonly FlowReport[]): FlowReport[][] {
    return runsWithin(reports, MAX_REPORTS_BYTES, sizeBound);
  }

  write(reports: readonly FlowReport[], state: ProbeState): Message {
    const { probe, sendsPackets = false } = this.options;
    const { sealed, ...sealing } = this.sealer?.seal(reports) ?? {
      sealed: [],
      sealingKey: NO_BYTES,
      sealingNonce: NO_BYTES,
      sealingCheck: NO_BYTES,
    };
    const least = reports.reduce((first, { sequence }) => Math.min(first, sequence ?? Infinity), Infinity);
    const firstSequence = least === Infinity ? 0 : least;
    const rules: MatchedRule[] = [];
    // By application and basis. A catalog's applications are the same objects each time.
    const ruleNumbers = new Map<RuleMatch['application'], Partial<Record<RuleBasis, number>>>();
    const numberOf = ({ application, basis }: RuleMatch): number => {
      let numbers = ruleNumbers.get(application);
      if (!numbers) ruleNumbers.set(application, (numbers = {}));
      return (numbers[basis] ??= rules.push({ service: application.service, application: application.id, basis }));
    };
    const messages = reports.map((report, position) =>
      toMessage(report, {
        firstSequence,
        rule: report.rule ? numberOf(report.rule) : 0,
        sealedEnds: sealed.at(position) ?? NO_BYTES,
        sendsPackets,
      }),
    );
    const origin = { ...state, ...sealing, firstSequence, sentAt: nowMicroseconds(), matrixVersion: MATRIX_VERSION };
    return signAsProbe(
      REPORTS_TOPIC,
      ReportBatch.encode({ origin, rules, reports: encodeReports(messages) }).finish(),
      probe,
    );
  }
}

/** Throws a `Refusal` for a message that is malformed or wrongly signed. */
export function readReports(message: Message, probes: Probes): ReceivedReports {
  const { probe, scope, payload } = verifyProbe(message, probes);
  const batch = decodeOrRefuse(ReportBatch, payload);
  const origin = checkOrigin(batch.origin);
  const rules = batch.rules.map(toRuleMatch);
  requireValid(batch.reports.length <= MAX_BATCH_REPORTS, 'the number of reports');
  const decoder = new ReportDecoder(payload);
  const reports: FlowReport[] = [];
  for (const encoded of batch.reports) {
    const report = decoder.decode(encoded);
    requireValid(report.rule <= rules.length, "a report's rule");
    const rule = report.rule === 0 ? undefined : rules[report.rule - 1];
    reports.push(fromMessage(report, origin, scope, rule, decoder.windows));
  }
  return { probe, scope, origin, messages: batch.reports, reports };
}

export function checkOrigin(origin: Origin | undefined): Origin {
  requireValid(origin !== undefined && BOOT.test(origin.boot), 'the boot id');
  if (origin.matrixVersion !== MATRIX_VERSION) {
    throw new Refusal(
      'unsupported-version',
      `matrix version ${origin.matrixVersion}, and this release reads ${MATRIX_VERSION}`,
    );
  }
  const { firstSequence, sentAt, catalogRevision, droppedPackets, droppedReports, droppedBytes } = origin;
  const counts = [
    firstSequence,
    firstSequence + 2 ** 32,
    sentAt,
    catalogRevision,
    droppedPackets,
    droppedReports,
    droppedBytes,
  ];
  requireValid(counts.every(isCount), "a probe's counter");
  const { sealingKey, sealingNonce, sealingCheck } = origin;
  const nonceBytes = sealingKey.length === 0 ? 0 : NONCE_BYTES;
  requireValid(
    sealingKey.length + sealingCheck.length <= MAX_KEY_BYTES && sealingNonce.length === nonceBytes,
    'the sealing key',
  );
  return origin;
}

export function nowMicroseconds(): number {
  return Date.now() * 1000;
}

function toRuleMatch({ service, application, basis }: MatchedRule): RuleMatch {
  const known = RULE_BASES.find((each) => each === basis);
  requireValid(known !== undefined && ID_PATTERN.test(service) && ID_PATTERN.test(application), 'a rule');
  return { application: { service, id: application }, basis: known };
}
