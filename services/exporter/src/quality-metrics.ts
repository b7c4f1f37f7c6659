import { DOWN, lostPackets, Measure, QUALITY_LENGTH, sentPackets, UP } from '@flowsieve/quality';
import type { Metrics } from '@flowsieve/runtime';
import { type Entry, FIRST_MEASURE, TROUBLES } from '@flowsieve/usage';
import { Totals } from './totals.ts';

/** A round trip from an upload is the network's, and one from a download the home's. */
const DIRECTIONS = [
  { offset: UP, direction: 'up', side: 'network' },
  { offset: DOWN, direction: 'down', side: 'home' },
];

/** The quality ledger's entries, by service. */
export class QualityMetrics {
  private readonly metrics: Metrics;
  private readonly totals = new Totals();

  constructor(metrics: Metrics) {
    this.metrics = metrics;
    // Dashboards and alerts find every counter from the start.
    this.add([{ hour: 0, keys: ['', 'unknown'], values: new Array<number>(FIRST_MEASURE + QUALITY_LENGTH).fill(0) }]);
    metrics.beforeScrape(() => {
      for (const { keys, values } of this.totals.take()) {
        this.exposeJudgement(String(keys[0]), values);
        this.exposeMeasures(String(keys[0]), values.slice(FIRST_MEASURE));
      }
    });
  }

  add(entries: Iterable<Entry>): void {
    this.totals.add(entries);
  }

  private exposeJudgement(service: string, [judged, ...poor]: number[]): void {
    const { metrics } = this;
    const help = "Flows' time that was held against the service's needs";
    metrics.add('quality_judged_seconds_total', help, { service }, judged / 1e3);
    TROUBLES.forEach(({ side, cause }, at) => {
      metrics.add(
        'quality_poor_seconds_total',
        'The part of it that missed them',
        { service, side, cause },
        poor[at] / 1e3,
      );
    });
  }

  private exposeMeasures(service: string, measures: number[]): void {
    const { metrics } = this;
    for (const { offset, direction, side } of DIRECTIONS) {
      const sum = (measure: number): number => measures[measure + offset];
      const [roundTrips, jitter] = [sum(Measure.rttMicroseconds) / 1e6, sum(Measure.jitterMicroseconds) / 1e6];
      const sent = sentPackets(measures, offset);
      const lost = lostPackets(measures, offset);
      const bySide = { service, side };
      const byWay = { service, direction };
      metrics.add('quality_rtt_seconds_total', 'The sum of round-trip times', bySide, roundTrips);
      metrics.add('quality_rtt_samples_total', 'Round trips that were timed', bySide, sum(Measure.rttSamples));
      metrics.add('quality_jitter_seconds_total', "The sum of RTP's jitter samples", byWay, jitter);
      metrics.add('quality_jitter_samples_total', 'Their number', byWay, sum(Measure.jitterSamples));
      metrics.add('quality_packets_total', 'TCP segments and RTP packets that were sent', byWay, sent);
      metrics.add('quality_lost_packets_total', 'Those that were lost or sent again', byWay, lost);
    }
  }
}
