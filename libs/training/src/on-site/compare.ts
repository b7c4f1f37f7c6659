import type { Catalog } from '@flowsieve/catalog';
import type { Backend, ModelSet } from '@flowsieve/models';
import type { Example } from '../data/examples.ts';
import { evaluate, type Evaluation } from '../scoring/evaluate.ts';
import type { Figures, Score } from '../scoring/score.ts';

export interface Comparison {
  old: Evaluation;
  new: Evaluation;
  /** Why the new models should not replace the old ones, or null if they should. */
  objection: string | null;
}

export const MIN_HELD_OUT = 10;
/** Up to this many flows a label's vote grows, so that one flow is not a verdict and a busy label is not all of it. */
const FULL_VOTE_FLOWS = 20;
const MIN_GAIN = 0.002;
/** A label is much worse if it loses both this share of its flows and this many. Of many applications, some always slip. */
const MUCH_WORSE = { service: { share: 0.1, flows: 3 }, application: { share: 0.25, flows: 5 } };

/** Scores the models alone, as if no rule had matched. */
export function evaluateWithoutRules(
  backend: Backend,
  models: ModelSet,
  catalog: Catalog,
  ruled: readonly Example[],
): Evaluation {
  const examples = ruled.map((example) => ({ ...example, report: { ...example.report, rule: undefined } }));
  return evaluate(backend, models, catalog, { examples, unmatched: [] });
}

/** Both evaluations are of the same held-out flows. */
export function compare(old: Evaluation, candidate: Evaluation): Comparison {
  return { old, new: candidate, objection: objectionTo(old, candidate) };
}

export function tooFewToJudge(flows: number): string {
  return `${flows} flows were held out, and it takes ${MIN_HELD_OUT} to judge`;
}

function objectionTo(old: Evaluation, candidate: Evaluation): string | null {
  const { flows } = old.service;
  if (flows < MIN_HELD_OUT) return tooFewToJudge(flows);
  for (const level of ['service', 'application'] as const) {
    for (const [label, before] of Object.entries(old[level].labels)) {
      const [was, is] = [before, candidate[level].labels[label]].map(({ by_flows }) => by_flows);
      const loss = Math.max(was.right - is.right, is.wrong - was.wrong);
      if (loss > MUCH_WORSE[level].share && Math.round(loss * before.flows) >= MUCH_WORSE[level].flows) {
        return `${label} is much worse: ${points(was.right)}% right and ${points(was.wrong)}% wrong became ${points(is.right)}% and ${points(is.wrong)}%`;
      }
    }
  }
  const [was, is] = [old, candidate].map(({ service, application }) => merit([service, application]));
  return is >= was + MIN_GAIN
    ? null
    : `it is no better on the latest traffic: right less wrong went from ${points(was)} to ${points(is)} points`;
}

/** The share right less the share wrong, averaged over the labels of both levels. */
function merit(levels: Score[]): number {
  const labels: Figures[] = levels.flatMap((level) => Object.values(level.labels));
  const total = (valueOf: (label: Figures) => number): number =>
    labels.reduce((sum, label) => sum + Math.min(label.flows, FULL_VOTE_FLOWS) * valueOf(label), 0);
  return total(({ by_flows }) => by_flows.right - by_flows.wrong) / total(() => 1);
}

function points(share: number): string {
  return (100 * share).toFixed(1);
}
