import { DOWN, Measure, QUALITY_LENGTH, UP } from '@flowsieve/quality';
import type { Metrics } from '@flowsieve/runtime';
import { type Entry, Evidence, FIRST_MEASURE, type Tally, TROUBLES } from '@flowsieve/usage';

const EVIDENCE_NAMES: Record<number, string> = {
  [Evidence.unknown]: 'unknown',
  [Evidence.estimated]: 'estimated',
  [Evidence.serviceProved]: 'service-proved',
  [Evidence.proved]: 'proved',
};
/** Probes name applications that the catalog need not list, so a faulty one could make series without end. */
const MAX_APPLICATIONS = 2000;
const LOSS_KINDS = ['packets', 'reports', 'bytes'];
/** A round trip from an upload is the network's, and one from a download the home's. */
const DIRECTIONS = [
  { offset: UP, direction: 'up', side: 'network' },
  { offset: DOWN, direction: 'down', side: 'home' },
];

/** Entries summed over subscribers and hours. A labelled increment is too slow to make for each. */
class Totals {
  private readonly totals = new Map<string, Omit<Entry, 'hour'>>();

  add(entries: Iterable<Entry>): void {
    for (const entry of entries) {
      const keys = entry.keys.slice(1);
      const name = keys.join();
      const sums = this.totals.get(name)?.values;
      if (!sums) this.totals.set(name, { keys, values: [...entry.values] });
      else for (let at = 0; at < sums.length; at++) sums[at] += entry.values[at];
    }
  }

  take(): Omit<Entry, 'hour'>[] {
    const taken = [...this.totals.values()];
    this.totals.clear();
    return taken;
  }
}

/** What this replica has stored. No label names a home, a probe or a flow. */
export class TallyMetrics {
  private readonly metrics: Metrics;
  private readonly usage = new Totals();
  private readonly quality = new Totals();
  private readonly reports: Tally['reports'] = { stored: 0, duplicate: 0, withheld: 0, implausible: 0 };
  private readonly lost = LOSS_KINDS.map(() => 0);
  private readonly applications = new Set<string>();
  private misdated = 0;

  constructor(metrics: Metrics) {
    this.metrics = metrics;
    for (const outcome of this.outcomes) {
      metrics.counterOf(
        'usage_reports_total',
        'Numbered reports, by what became of them',
        () => this.reports[outcome],
        { outcome },
      );
    }
    metrics.counterOf(
      'usage_misdated_reports_total',
      "Reports booked at arrival, as their probe's clock is wrong",
      () => this.misdated,
    );
    LOSS_KINDS.forEach((kind, at) => {
      metrics.counterOf(
        `usage_lost_${kind}_total`,
        `The ${kind} that probes say they have dropped`,
        () => this.lost[at],
      );
    });
    // Dashboards and alerts find every counter from the start.
    const zeros = (length: number): number[] => new Array<number>(length).fill(0);
    this.usage.add([{ hour: 0, keys: ['', '', '', Evidence.unknown], values: zeros(4) }]);
    this.quality.add([{ hour: 0, keys: ['', 'unknown'], values: zeros(FIRST_MEASURE + QUALITY_LENGTH) }]);
    metrics.beforeScrape(() => {
      this.exposeUsage();
      this.exposeQuality();
    });
  }

  add({ usage, quality, loss, reports, misdated }: Tally): void {
    this.usage.add(usage);
    this.quality.add(quality);
    for (const outcome of this.outcomes) this.reports[outcome] += reports[outcome];
    for (const { values } of loss) values.forEach((value, at) => (this.lost[at] += value));
    this.misdated += misdated;
  }

  private get outcomes(): (keyof Tally['reports'])[] {
    return Object.keys(this.reports) as (keyof Tally['reports'])[];
  }

  private exposeUsage(): void {
    for (const { keys, values } of this.usage.take()) {
      const labels = { service: String(keys[0] || 'unknown'), application: this.nameOf(keys) };
      const evidence = EVIDENCE_NAMES[Number(keys[2])];
      const [up, down, , flows] = values;
      for (const [direction, bytes] of Object.entries({ up, down })) {
        this.count('traffic_bytes_total', 'IP bytes from homes and to them', { ...labels, evidence, direction }, bytes);
      }
      this.count('traffic_flows_total', 'Flows that have ended', labels, flows);
    }
  }

  private nameOf([service, application]: Entry['keys']): string {
    if (application === '') return 'unknown';
    const path = `${service}/${application}`;
    if (this.applications.size < MAX_APPLICATIONS) this.applications.add(path);
    return this.applications.has(path) ? String(application) : 'other';
  }

  private exposeQuality(): void {
    for (const { keys, values } of this.quality.take()) {
      const service = String(keys[0]);
      this.count(
        'quality_judged_seconds_total',
        "Flows' time that was held against the service's needs",
        { service },
        values[0] / 1e3,
      );
      TROUBLES.forEach(({ side, cause }, at) => {
        this.count(
          'quality_poor_seconds_total',
          'The part of it that missed them',
          { service, side, cause },
          values[1 + at] / 1e3,
        );
      });
      for (const { offset, direction, side } of DIRECTIONS) {
        const sum = (measure: number): number => values[FIRST_MEASURE + measure + offset];
        const [bySide, byWay] = [
          { service, side },
          { service, direction },
        ];
        this.count(
          'quality_rtt_seconds_total',
          'The sum of round-trip times',
          bySide,
          sum(Measure.rttMicroseconds) / 1e6,
        );
        this.count('quality_rtt_samples_total', 'Round trips that were timed', bySide, sum(Measure.rttSamples));
        this.count(
          'quality_jitter_seconds_total',
          "The sum of RTP's jitter samples",
          byWay,
          sum(Measure.jitterMicroseconds) / 1e6,
        );
        this.count('quality_jitter_samples_total', 'Their number', byWay, sum(Measure.jitterSamples));
        this.count(
          'quality_packets_total',
          'TCP segments and RTP packets that were sent',
          byWay,
          sum(Measure.numbered) + sum(Measure.missed),
        );
        this.count(
          'quality_lost_packets_total',
          'Those that were lost or sent again',
          byWay,
          sum(Measure.missed) + sum(Measure.repeated),
        );
      }
    }
  }

  private count(name: string, help: string, labels: Record<string, string>, amount: number): void {
    this.metrics.counter(name, help, Object.keys(labels)).inc(labels, amount);
  }
}
