import type { Service } from '@flowsieve/catalog';
import { type FlowQuality, judgeQuality, qualityFigures, worseOf } from '@flowsieve/quality';
import type { Card, Cell } from '../page.ts';
import type { ServiceTones } from './service-tones.ts';
import type { ServiceTraffic } from './traffic.ts';

const LISTED_SERVICES = 500;

export function qualityCard(services: readonly ServiceTraffic[], tones: ServiceTones): Card {
  const judged = services.filter(({ quality }) => quality.judgedFlows > 0).slice(0, LISTED_SERVICES);
  return {
    title: "Quality against each service's needs",
    note:
      'The mean round trip, and the jitter and loss of the worse direction, each beside the most that the service bears. ' +
      'These cover the flows that showed enough to be judged. Home and network are the two sides of the capture point.',
    figures: [
      {
        kind: 'table',
        columns: [
          { name: 'Service', isLink: true },
          { name: 'Delay', unit: 'ms' },
          { name: 'Jitter', unit: 'ms' },
          { name: 'Loss', unit: 'share' },
          { name: 'Good flows', unit: 'count' },
          { name: 'Poor: home', unit: 'count' },
          { name: 'Poor: network', unit: 'count' },
          { name: 'Judged flows' },
        ],
        rows: judged.map(({ name, service, quality }) => {
          const { good, home, network } = quality.flows;
          const figures = qualityFigures(quality.sums);
          const loss = worseOf(figures.lossUpPercent, figures.lossDownPercent);
          return [
            tones.cell(name),
            against(figures.delayMs, service?.needs.delayMs),
            against(worseOf(figures.jitterUpMs, figures.jitterDownMs), service?.needs.jitterMs),
            against(loss && loss / 100, service ? service.needs.lossPercent / 100 : undefined),
            good,
            home,
            network,
            [
              { name: 'good', value: good, tone: 'good' },
              { name: 'poor', value: quality.poorFlows, tone: 'poor' },
            ],
          ];
        }),
      },
    ],
  };
}

export function verdictCell(quality: FlowQuality | undefined, service: Service | null): Cell {
  const judgement = quality && service && judgeQuality(quality, service.needs);
  if (!judgement) return null;
  const { cause, poorSide } = judgement;
  return cause && poorSide ? { text: `poor: ${cause}, ${poorSide}`, tone: 'poor' } : { text: 'good', tone: 'good' };
}

function against(value: number | null, limit: number | undefined): Cell {
  return { value, limit: limit ?? null };
}
