import { UNKNOWN_SERVICE } from '@flowsieve/catalog';
import { byteSize, percent, textTable } from '@flowsieve/export';
import { answersIn, type Evaluation, type Figures, type Score } from '@flowsieve/training';

export function evaluationText({ service, application }: Evaluation): string {
  const levels = [levelText('SERVICE', service)];
  if (application.flows > 0) levels.push(levelText('APPLICATION', application));
  return levels.join('\n');
}

function levelText(level: string, score: Score): string {
  const shares = (name: string, { right, wrong, unknown }: Figures['by_flows'], top1: number): string[] => [
    name,
    ...[right, wrong, unknown, top1].map((share) => percent(share)),
  ];
  const overall = textTable(
    [
      [`${level} LEVEL`, 'RIGHT', 'WRONG', 'UNKNOWN', 'TOP-1'],
      shares(`${score.flows} flows`, score.by_flows, score.top1),
      shares(byteSize(score.bytes), score.by_bytes, score.top1_by_bytes),
    ],
    'l',
  );
  const labels = textTable(
    [
      [level, 'FLOWS', 'RIGHT', 'WRONG', 'UNKNOWN', 'TOP-1', 'PRECISION', 'F1', 'BYTES RIGHT', 'BYTES TOP-1'],
      ...Object.entries(score.labels).map(
        ([label, { flows, by_flows, by_bytes, top1, top1_by_bytes, precision, f1 }]) => [
          label,
          flows,
          ...[by_flows.right, by_flows.wrong, by_flows.unknown, top1, precision].map((share) => percent(share)),
          f1.toFixed(2),
          percent(by_bytes.right),
          percent(top1_by_bytes),
        ],
      ),
    ],
    'l',
  );
  return `${overall}Macro-F1 ${score.macro_f1.toFixed(3)}\n\n${labels}\n${confusionText(score)}`;
}

/** Columns are numbered like the rows, since the names would not fit. */
function confusionText(score: Score): string {
  const answers = answersIn(score);
  const labels = answers.slice(0, -1);
  const rows = new Map(Object.entries(score.confusion).map(([label, row]) => [label, new Map(Object.entries(row))]));
  return textTable(
    [
      ['', 'TRUTH \\ ANSWER', ...labels.map((_, index) => index + 1), UNKNOWN_SERVICE],
      ...labels.map((label, index) => [
        index + 1,
        label,
        ...answers.map((answer) => rows.get(label)?.get(answer) ?? '.'),
      ]),
    ],
    'rl',
  );
}
