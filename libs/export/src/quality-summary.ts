import type { Service } from '@flowsieve/catalog';
import type { LabelledFlow } from '@flowsieve/models';
import { judgeQuality, QUALITY_LENGTH, qualityFigures, worseOf } from '@flowsieve/quality';
import { textTable } from './text-table.ts';

const HEADS = ['SERVICE', 'GOOD', 'POOR: HOME', 'POOR: NETWORK', 'HOME RTT', 'NETWORK RTT', 'DELAY', 'JITTER', 'LOSS'];

class Judged {
  readonly sums = new Array<number>(QUALITY_LENGTH).fill(0);
  readonly flows = { good: 0, home: 0, network: 0 };
}

/** Each service's judged flows against its needs, those with the most poor flows first. */
export class QualitySummary {
  private readonly services = new Map<Service, Judged>();

  add(flows: readonly LabelledFlow[]): void {
    for (const { report, service } of flows) {
      const judgement = service && report.quality && judgeQuality(report.quality, service.needs);
      if (!judgement) continue;
      const judged = this.services.get(service) ?? new Judged();
      this.services.set(service, judged);
      judged.flows[judgement.poorSide ?? 'good']++;
      report.quality?.forEach((sum, at) => (judged.sums[at] += sum));
    }
  }

  finish(): string {
    if (this.services.size === 0) return 'No labelled flow showed enough to judge its quality.\n';
    const poor = ({ flows }: Judged): number => flows.home + flows.network;
    const rows = [...this.services]
      .sort(([, one], [, other]) => poor(other) - poor(one) || other.flows.good - one.flows.good)
      .map(([{ id, needs }, { flows, sums }]) => {
        const figures = qualityFigures(sums);
        return [
          id,
          flows.good,
          flows.home,
          flows.network,
          figures.homeRttMs?.toFixed(1) ?? '-',
          figures.networkRttMs?.toFixed(1) ?? '-',
          against(figures.delayMs, needs.delayMs),
          against(worseOf(figures.jitterUpMs, figures.jitterDownMs), needs.jitterMs),
          against(worseOf(figures.lossUpPercent, figures.lossDownPercent), needs.lossPercent),
        ];
      });
    const legend = 'Flows, then their means in ms and percent, with the most that the service bears in brackets.';
    return `${textTable([HEADS, ...rows], 'l')}\n${legend}\n`;
  }
}

function against(figure: number | null, need: number): string {
  return figure === null ? '-' : `${figure.toFixed(1)} (${need})`;
}
