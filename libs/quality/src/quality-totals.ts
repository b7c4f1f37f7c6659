import type { Service } from '@flowsieve/catalog';
import { type FlowQuality, QUALITY_LENGTH } from './flow-quality.ts';
import { judgeQuality } from './judge.ts';

/** Adds up the flows of a service that showed enough to be judged. */
export class QualityTotals {
  readonly sums = new Array<number>(QUALITY_LENGTH).fill(0);
  /** Flows that met its needs, and those that did not, by where the trouble was. */
  readonly flows = { good: 0, home: 0, network: 0 };

  get poorFlows(): number {
    return this.flows.home + this.flows.network;
  }

  get judgedFlows(): number {
    return this.flows.good + this.poorFlows;
  }

  add(quality: FlowQuality, needs: Service['needs']): void {
    const judgement = judgeQuality(quality, needs);
    if (!judgement) return;
    this.flows[judgement.poorSide ?? 'good']++;
    quality.forEach((sum, at) => (this.sums[at] += sum));
  }
}
