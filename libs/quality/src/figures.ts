import { DOWN, type FlowQuality, Measure, UP } from './flow-quality.ts';

/** A rate over less time says more about a burst than about the path. */
const MIN_BUSY_MICROSECONDS = 100_000;

/** Means and rates. What could not be measured is null. */
export interface QualityFigures {
  homeRttMs: number | null;
  networkRttMs: number | null;
  /** The whole round trip, without answers that a receiver may have held back. */
  delayMs: number | null;
  lossUpPercent: number | null;
  lossDownPercent: number | null;
  jitterUpMs: number | null;
  jitterDownMs: number | null;
  throughputUpKbps: number | null;
  throughputDownKbps: number | null;
}

/** Each figure's name in CSV and JSON. */
export const FIGURE_COLUMNS: readonly { figure: keyof QualityFigures; column: string }[] = [
  { figure: 'homeRttMs', column: 'home_rtt_ms' },
  { figure: 'networkRttMs', column: 'network_rtt_ms' },
  { figure: 'delayMs', column: 'delay_ms' },
  { figure: 'lossUpPercent', column: 'loss_up_percent' },
  { figure: 'lossDownPercent', column: 'loss_down_percent' },
  { figure: 'jitterUpMs', column: 'jitter_up_ms' },
  { figure: 'jitterDownMs', column: 'jitter_down_ms' },
  { figure: 'throughputUpKbps', column: 'throughput_up_kbps' },
  { figure: 'throughputDownKbps', column: 'throughput_down_kbps' },
];

/** The higher of two directions' jitter or loss. */
export function worseOf(up: number | null = null, down: number | null = null): number | null {
  return up === null && down === null ? null : Math.max(up ?? 0, down ?? 0);
}

export function measured(quality: FlowQuality, measure: number, direction: number): number {
  return measure + direction < quality.length ? quality[measure + direction] : 0;
}

/** `samples` is a count whose sum of microseconds is the next measure. */
export function meanMs(quality: FlowQuality, samples: number, direction: number): number | null {
  const count = measured(quality, samples, direction);
  return count === 0 ? null : measured(quality, samples + 2, direction) / count / 1000;
}

/** RTP packets that never came, or TCP segments that were sent again. */
export function lostPackets(quality: FlowQuality, direction: number): number {
  return measured(quality, Measure.missed, direction) + measured(quality, Measure.repeated, direction);
}

/** As far as the probe can tell. */
export function sentPackets(quality: FlowQuality, direction: number): number {
  return measured(quality, Measure.numbered, direction) + measured(quality, Measure.missed, direction);
}

export function lossPercent(quality: FlowQuality, direction: number): number | null {
  const sent = sentPackets(quality, direction);
  return sent === 0 ? null : (100 * lostPackets(quality, direction)) / sent;
}

function throughputKbps(quality: FlowQuality, direction: number): number | null {
  const microseconds = measured(quality, Measure.busyMicroseconds, direction);
  if (microseconds < MIN_BUSY_MICROSECONDS) return null;
  return (8000 * measured(quality, Measure.busyBytes, direction)) / microseconds;
}

export function qualityFigures(quality: FlowQuality): QualityFigures {
  const home = meanMs(quality, Measure.promptSamples, DOWN);
  const network = meanMs(quality, Measure.promptSamples, UP);
  return {
    homeRttMs: meanMs(quality, Measure.rttSamples, DOWN),
    networkRttMs: meanMs(quality, Measure.rttSamples, UP),
    delayMs: home === null && network === null ? null : (home ?? 0) + (network ?? 0),
    lossUpPercent: lossPercent(quality, UP),
    lossDownPercent: lossPercent(quality, DOWN),
    jitterUpMs: meanMs(quality, Measure.jitterSamples, UP),
    jitterDownMs: meanMs(quality, Measure.jitterSamples, DOWN),
    throughputUpKbps: throughputKbps(quality, UP),
    throughputDownKbps: throughputKbps(quality, DOWN),
  };
}
