import { UNKNOWN_SERVICE } from '@flowsieve/catalog';
import { answersIn, type Evaluation, type Score } from '@flowsieve/training';
import type { Card, Confusion, Page } from '../page.ts';

export function evaluationPage({ service, application }: Evaluation, source: string): Page {
  return {
    title: 'Evaluation',
    source,
    headlines: [
      { name: 'Flows', value: service.flows, unit: 'count' },
      { name: 'Right service', value: service.by_flows.right, unit: 'share' },
      { name: 'Wrong service', value: service.by_flows.wrong, unit: 'share' },
      { name: 'Unknown', value: service.by_flows.unknown, unit: 'share' },
      { name: 'Macro-F1', value: service.macro_f1, unit: 'decimal' },
      { name: 'Right application', value: application.flows > 0 ? application.by_flows.right : null, unit: 'share' },
    ],
    cards: [
      ...levelCards('Service', service),
      ...(application.flows > 0 ? levelCards('Application', application) : []),
    ],
  };
}

function levelCards(level: string, score: Score): Card[] {
  return [
    {
      title: `${level} level`,
      note: 'Top-1 is the share that would be right if the models could never say unknown.',
      figures: [
        {
          kind: 'table',
          columns: [
            { name: level },
            { name: 'Flows', unit: 'count' },
            { name: 'Answers' },
            ...['Right', 'Wrong', 'Unknown', 'Top-1', 'Precision', 'Bytes right'].map((name) => ({
              name,
              unit: 'share' as const,
            })),
            { name: 'F1', unit: 'decimal' },
          ],
          rows: Object.entries(score.labels)
            .sort(([, a], [, b]) => b.flows - a.flows)
            .map(([label, { flows, by_flows: shares, by_bytes, top1, precision, f1 }]) => [
              label,
              flows,
              [
                { name: 'right', value: shares.right, tone: 'good' },
                { name: 'wrong', value: shares.wrong, tone: 'poor' },
                { name: UNKNOWN_SERVICE, value: shares.unknown, tone: 'unknown' },
              ],
              shares.right,
              shares.wrong,
              shares.unknown,
              top1,
              precision,
              by_bytes.right,
              f1,
            ]),
        },
      ],
    },
    {
      title: `${level} confusion matrix`,
      note: "A row is the true label and a column the answer. Numbers are flows, and shade is the share of the row's.",
      figures: [confusionOf(score)],
    },
  ];
}

function confusionOf(score: Score): Confusion {
  const { confusion } = score;
  const truths = Object.keys(confusion);
  const answers = answersIn(score);
  const counts = Object.values(confusion).flatMap((row, truth) =>
    Object.entries(row).map(([answer, flows]): Confusion['counts'][number] => [truth, answers.indexOf(answer), flows]),
  );
  return { kind: 'confusion', truths, answers, counts };
}
