import { disclosedLabel } from '@flowsieve/catalog';
import type { Basis, LabelledFlow } from '@flowsieve/models';
import { judgeQuality } from '@flowsieve/quality';
import { Entries } from './entries.ts';
import { Evidence, FIRST_MEASURE, LOSS, MEASURE_COLUMNS, QUALITY, TROUBLES, USAGE } from './ledgers.ts';

const MICROSECONDS = 1e6;
const HOUR_SECONDS = 3600;
/** A gateway without a battery starts in 1970, and its traffic would miss every bill. */
const EARLIEST_TIME = Date.UTC(2000, 0) * 1000;
/** Also bounds the hours that one report is spread over. */
const MAX_SKEW_MICROSECONDS = 24 * HOUR_SECONDS * MICROSECONDS;
/** Above 100 Gbit/s for a minute. More comes from a faulty probe. */
export const MAX_COUNT = 2 ** 40;

export interface TallyRules {
  nameSensitive: boolean;
  /** How far past the UTC hour the billing time zone's hours start. */
  hourOffsetSeconds: number;
}

/** Sums reports by hour, for one transaction. */
export class Tally {
  readonly usage = new Entries(USAGE);
  readonly quality = new Entries(QUALITY);
  readonly loss = new Entries(LOSS);
  readonly reports = { stored: 0, duplicate: 0, withheld: 0, implausible: 0 };
  /** The reports that were counted now, for those who must not see one twice. */
  readonly stored: LabelledFlow[] = [];
  /** Of the stored reports, those that were booked at their arrival because the probe's clock was wrong. */
  misdated = 0;
  private readonly rules: TallyRules;
  private readonly now = Date.now() * 1000;

  constructor(rules: TallyRules) {
    this.rules = rules;
  }

  /** The time under which a probe's time is booked. */
  booked(time: number): number {
    return time >= EARLIEST_TIME && time <= this.now + MAX_SKEW_MICROSECONDS ? time : this.now;
  }

  hourOf(time: number): number {
    const offset = this.rules.hourOffsetSeconds;
    return Math.floor((time / MICROSECONDS - offset) / HOUR_SECONDS) * HOUR_SECONDS + offset;
  }

  add(flow: LabelledFlow): void {
    const { report } = flow;
    const { bytesUp, bytesDown, clientIsHome } = report;
    const counts = [
      clientIsHome ? bytesUp : bytesDown,
      clientIsHome ? bytesDown : bytesUp,
      report.packetsUp + report.packetsDown,
    ];
    if (!counts.every(isCount)) {
      this.reports.implausible++;
      return;
    }
    this.reports.stored++;
    this.stored.push(flow);
    const end = this.booked(report.end);
    if (end !== report.end) this.misdated++;
    const duration = Math.max(0, Math.min(report.end - report.countedFrom, MAX_SKEW_MICROSECONDS));
    const subscriber = report.subscriber ?? '';
    const { service, application } = disclosedLabel(flow, this.rules.nameSensitive);
    const keys = [subscriber, service ?? '', application ?? '', evidenceOf(flow, application !== null)];
    this.spreadOverEarlierHours(keys, counts, end, duration);
    const sums = this.usage.at(this.hourOf(end), keys);
    for (let at = 0; at < counts.length; at++) sums[at] += counts[at];
    if (report.kind === 'final') sums[counts.length]++;
    if (service !== null) this.addQuality(flow, [subscriber, service], end, duration);
  }

  /** Takes each hour's share, by time, out of `counts`. */
  private spreadOverEarlierHours(keys: (string | number)[], counts: number[], end: number, duration: number): void {
    for (let from = end - duration, hour = this.hourOf(from); hour < this.hourOf(end); hour += HOUR_SECONDS) {
      const next = (hour + HOUR_SECONDS) * MICROSECONDS;
      const sums = this.usage.at(hour, keys);
      for (let at = 0; at < counts.length; at++) {
        const share = Math.round(counts[at] * ((next - from) / (end - from)));
        sums[at] += share;
        counts[at] -= share;
      }
      from = next;
    }
  }

  private addQuality({ report, service }: LabelledFlow, keys: string[], end: number, duration: number): void {
    const { quality } = report;
    const judgement = quality && service && judgeQuality(quality, service.needs);
    if (!judgement || !quality.every(isCount)) return;
    const sums = this.quality.at(this.hourOf(end), keys);
    const milliseconds = Math.round(duration / 1000);
    sums[0] += milliseconds;
    const trouble = TROUBLES.findIndex(({ side, cause }) => side === judgement.poorSide && cause === judgement.cause);
    if (trouble >= 0) sums[1 + trouble] += milliseconds;
    for (let at = 0; at < Math.min(quality.length, MEASURE_COLUMNS.length); at++)
      sums[FIRST_MEASURE + at] += quality[at];
  }
}

function isCount(value: number): boolean {
  return Number.isInteger(value) && value >= 0 && value <= MAX_COUNT;
}

function isProof(basis: Basis | null): boolean {
  return basis !== null && basis !== 'model' && basis !== 'unlisted-name';
}

function evidenceOf({ service, basis, applicationBasis }: LabelledFlow, namesApplication: boolean): number {
  if (service === null) return Evidence.unknown;
  if (!isProof(basis)) return Evidence.estimated;
  return !namesApplication || isProof(applicationBasis) ? Evidence.proved : Evidence.serviceProved;
}
