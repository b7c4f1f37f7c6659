import { UNKNOWN_SERVICE } from '@flowsieve/catalog';
import { groupBy } from '../group-by.ts';

/** One labelled flow at one level. */
export interface Outcome {
  truth: string;
  /** Null is unknown. */
  answer: string | null;
  /** The answer if the models were never allowed to say unknown. */
  likeliest: string | null;
  bytes: number;
}

/** Fractions that add up to one. */
export interface Shares {
  right: number;
  wrong: number;
  unknown: number;
}

export interface Figures {
  flows: number;
  bytes: number;
  by_flows: Shares;
  by_bytes: Shares;
  top1: number;
  top1_by_bytes: number;
}

export interface LabelFigures extends Figures {
  /** Null if this label was never the answer. */
  precision: number | null;
  f1: number;
}

export interface Score extends Figures {
  /** The mean F1 of the labels that occur. An unknown counts as a miss. */
  macro_f1: number;
  labels: Record<string, LabelFigures>;
  /** Flows by true label, then by answer. */
  confusion: Record<string, Record<string, number>>;
}

export function score(outcomes: readonly Outcome[]): Score {
  const byTruth = [...groupBy(outcomes, ({ truth }) => truth)].sort(([a], [b]) => (a < b ? -1 : 1));
  const byAnswer = groupBy(outcomes, ({ answer }) => answer);
  const labels = byTruth.map(([label, own]): [string, LabelFigures] => {
    const hits = own.filter(({ answer }) => answer === label).length;
    const answers = byAnswer.get(label)?.length ?? 0;
    return [
      label,
      { ...figures(own), precision: answers ? hits / answers : null, f1: (2 * hits) / (own.length + answers) },
    ];
  });
  const countAnswers = (own: Outcome[]): Record<string, number> =>
    Object.fromEntries(
      [...groupBy(own, ({ answer }) => answer ?? UNKNOWN_SERVICE)].map(([answer, { length }]) => [answer, length]),
    );
  return {
    ...figures(outcomes),
    macro_f1: labels.reduce((sum, [, { f1 }]) => sum + f1, 0) / labels.length,
    labels: Object.fromEntries(labels),
    confusion: Object.fromEntries(byTruth.map(([label, own]) => [label, countAnswers(own)])),
  };
}

function figures(outcomes: readonly Outcome[]): Figures {
  const total = (weigh: (outcome: Outcome) => number): number => outcomes.reduce((sum, each) => sum + weigh(each), 0);
  const measure = (weigh: (outcome: Outcome) => number): [Shares, top1: number] => {
    const share = (counts: (outcome: Outcome) => boolean): number =>
      total((each) => (counts(each) ? weigh(each) : 0)) / total(weigh);
    const shares = {
      right: share(({ answer, truth }) => answer === truth),
      wrong: share(({ answer, truth }) => answer !== null && answer !== truth),
      unknown: share(({ answer }) => answer === null),
    };
    return [shares, share(({ likeliest, truth }) => likeliest === truth)];
  };
  const [by_flows, top1] = measure(() => 1);
  const [by_bytes, top1_by_bytes] = measure(({ bytes }) => bytes);
  return { flows: outcomes.length, bytes: total(({ bytes }) => bytes), by_flows, by_bytes, top1, top1_by_bytes };
}

/** The columns of a confusion matrix: the true labels, then other answers, then unknown. */
export function answersIn({ confusion }: Score): string[] {
  const given = Object.values(confusion).flatMap((row) => Object.keys(row));
  const labels = new Set([...Object.keys(confusion), ...given.sort()]);
  labels.delete(UNKNOWN_SERVICE);
  return [...labels, UNKNOWN_SERVICE];
}
