import type { Service } from '@flowsieve/catalog';
import type { LabelledFlow } from '@flowsieve/models';
import { qualityFigures, QualityTotals, worseOf } from '@flowsieve/quality';
import { textTable } from './text-table.ts';

const HEADS = ['SERVICE', 'GOOD', 'POOR: HOME', 'POOR: NETWORK', 'HOME RTT', 'NETWORK RTT', 'DELAY', 'JITTER', 'LOSS'];

/** Each service's judged flows against its needs, those with the most poor flows first. */
export class QualitySummary {
  private readonly services = new Map<Service, QualityTotals>();

  add(flows: readonly LabelledFlow[]): void {
    for (const { report, service } of flows) {
      if (!service || !report.quality) continue;
      const totals = this.services.get(service) ?? new QualityTotals();
      this.services.set(service, totals);
      totals.add(report.quality, service.needs);
    }
  }

  finish(): string {
    const judged = [...this.services].filter(([, { judgedFlows }]) => judgedFlows > 0);
    if (judged.length === 0) return 'No labelled flow showed enough to judge its quality.\n';
    const rows = judged
      .sort(([, one], [, other]) => other.poorFlows - one.poorFlows || other.flows.good - one.flows.good)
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
