import type { Metrics } from '@flowsieve/runtime';
import { type Entry, Evidence, type Tally } from '@flowsieve/usage';
import { QualityMetrics } from './quality-metrics.ts';
import { Totals } from './totals.ts';

const EVIDENCE_NAMES: Record<number, string> = {
  [Evidence.unknown]: 'unknown',
  [Evidence.estimated]: 'estimated',
  [Evidence.serviceProved]: 'service-proved',
  [Evidence.proved]: 'proved',
};
/** Probes name applications that the catalog need not list, so a faulty one could make series without end. */
const MAX_APPLICATIONS = 2000;
const LOSS_KINDS = ['packets', 'reports', 'bytes'];

/** What this replica has stored. No label names a home, a probe or a flow. */
export class TallyMetrics {
  private readonly metrics: Metrics;
  private readonly usage = new Totals();
  private readonly quality: QualityMetrics;
  private readonly reports: Tally['reports'] = { stored: 0, duplicate: 0, withheld: 0, implausible: 0 };
  private readonly lost = LOSS_KINDS.map(() => 0);
  private readonly applications = new Set<string>();
  private misdated = 0;

  constructor(metrics: Metrics) {
    this.metrics = metrics;
    this.quality = new QualityMetrics(metrics);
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
    this.usage.add([{ hour: 0, keys: ['', '', '', Evidence.unknown], values: [0, 0, 0, 0] }]);
    metrics.beforeScrape(() => {
      this.exposeUsage();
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
        this.metrics.add(
          'traffic_bytes_total',
          'IP bytes from homes and to them',
          { ...labels, evidence, direction },
          bytes,
        );
      }
      this.metrics.add('traffic_flows_total', 'Flows that have ended', labels, flows);
    }
  }

  private nameOf([service, application]: Entry['keys']): string {
    if (application === '') return 'unknown';
    const path = `${service}/${application}`;
    if (this.applications.size < MAX_APPLICATIONS) this.applications.add(path);
    return this.applications.has(path) ? String(application) : 'other';
  }
}
