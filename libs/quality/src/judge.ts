import type { Service } from '@flowsieve/catalog';
import { lossPercent, lostPackets, meanMs, measured } from './figures.ts';
import { DOWN, type FlowQuality, Measure, UP } from './flow-quality.ts';

/** With less evidence than this, one slow answer or one lost burst would condemn a flow. */
const MIN_ROUND_TRIPS = 4;
const MIN_PACKETS = 100;
const MIN_LOST_PACKETS = 5;
const DIRECTIONS = [UP, DOWN];

export interface Judgement {
  /** Where most of the trouble is, seen from the probe. Null if the service's needs are met. */
  poorSide: 'home' | 'network' | null;
  /** The need that is missed by the widest margin. */
  cause: 'delay' | 'jitter' | 'loss' | null;
}

const GOOD: Judgement = { poorSide: null, cause: null };

/** Undefined where too little was measured to say. */
export function judgeQuality(quality: FlowQuality, needs: Service['needs']): Judgement | undefined {
  let judgement: Judgement | undefined;
  let worst = 1;
  const weigh = (cause: Judgement['cause'], value: number, need: number, isHome: boolean): void => {
    judgement ??= GOOD;
    if (!(value / need > worst)) return;
    worst = value / need;
    judgement = { poorSide: isHome ? 'home' : 'network', cause };
  };
  if (
    measured(quality, Measure.promptSamples, UP) + measured(quality, Measure.promptSamples, DOWN) >=
    MIN_ROUND_TRIPS
  ) {
    const home = meanMs(quality, Measure.promptSamples, DOWN) ?? 0;
    const network = meanMs(quality, Measure.promptSamples, UP) ?? 0;
    weigh('delay', home + network, needs.delayMs, home > network);
  }
  for (const direction of DIRECTIONS) {
    if (measured(quality, Measure.numbered, direction) < MIN_PACKETS) continue;
    // An upload has crossed the home when the probe sees it, and a download the network.
    const cameFromHome = direction === UP;
    weigh('jitter', meanMs(quality, Measure.jitterSamples, direction) ?? 0, needs.jitterMs, cameFromHome);
    const lost = lostPackets(quality, direction);
    if (lost < MIN_LOST_PACKETS) continue;
    const wasBeforeProbe = 2 * measured(quality, Measure.missed, direction) >= lost;
    weigh('loss', lossPercent(quality, direction) ?? 0, needs.lossPercent, wasBeforeProbe === cameFromHome);
  }
  return judgement;
}
