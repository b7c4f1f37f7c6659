import type { LabelledFlow } from '@flowsieve/models';
import { FIGURE_COLUMNS, judgeQuality, qualityFigures } from '@flowsieve/quality';

export const QUALITY_COLUMNS = [...FIGURE_COLUMNS.map(({ column }) => column), 'quality', 'poor_side', 'poor_cause'];

/** In the order of `QUALITY_COLUMNS`. Its words need no escaping. */
export function qualityCells({ report: { quality = [] }, service }: LabelledFlow): (number | string | null)[] {
  const figures = qualityFigures(quality);
  const judgement = service && judgeQuality(quality, service.needs);
  return [
    ...FIGURE_COLUMNS.map(({ figure }) => figures[figure] && Math.round(figures[figure] * 1000) / 1000),
    judgement ? (judgement.poorSide ? 'poor' : 'good') : null,
    judgement?.poorSide ?? null,
    judgement?.cause ?? null,
  ];
}
