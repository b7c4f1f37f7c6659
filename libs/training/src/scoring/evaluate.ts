import { type Catalog, OTHER_APPLICATION } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import { type Backend, type LabelledFlow, Labeller, type Model, type ModelSet } from '@flowsieve/models';
import { type Example, type Examples, keyOfReport } from '../data/examples.ts';
import type { Label } from '../data/labels-file.ts';
import { groupBy } from '../group-by.ts';
import { type Outcome, type Score, score } from './score.ts';

export interface Evaluation {
  service: Score;
  /** Over the flows that have an application. It is right only under the right service. */
  application: Score;
}

export function evaluate(
  backend: Backend,
  models: ModelSet,
  catalog: Catalog,
  { examples, unmatched }: Examples,
): Evaluation {
  const scored = oneForEachLabel(examples);
  const reports = scored.map(({ report }) => report);
  const label = (set: ModelSet, some: FlowReport[]): LabelledFlow[] => {
    const labeller = new Labeller(backend, set, catalog);
    const flows = labeller.label(some);
    labeller.dispose();
    return flows;
  };
  const answers = label(models, reports);
  // Only a flow that was turned away can have a likeliest label other than its answer.
  const open = answers.filter(({ application }) => application === null).map(({ report }) => report);
  const guesses = new Map(label(withoutRejection(models), open).map((flow) => [flow.report, flow]));
  const likeliest = answers.map((flow) => guesses.get(flow.report) ?? flow);

  const scoreLevel = (nameOf: (label: Label) => string | null): Score => {
    const answerOf = ({ service, application }: LabelledFlow): string | null =>
      service && nameOf({ service: service.id, application });
    const outcomes = [
      ...scored.map((example, index) => ({
        truth: nameOf(example),
        answer: answerOf(answers[index]),
        likeliest: answerOf(likeliest[index]),
        bytes: example.bytes,
      })),
      ...unmatched.map((label) => ({ truth: nameOf(label), answer: null, likeliest: null, bytes: 0 })),
    ];
    return score(outcomes.filter((outcome): outcome is Outcome => outcome.truth !== null));
  };
  return {
    service: scoreLevel(({ service }) => service),
    application: scoreLevel(({ service, application }) =>
      application === null || application === OTHER_APPLICATION ? null : `${service}/${application}`,
    ),
  };
}

/** Where timeouts or reused ports make several flows of one label, the largest speaks for all their bytes. */
export function oneForEachLabel(examples: readonly Example[]): (Example & { bytes: number })[] {
  const bytesOf = ({ bytesUp, bytesDown }: FlowReport): number => bytesUp + bytesDown;
  const groups = groupBy(
    examples,
    ({ capture, report }) => `${capture} ${report.subscriber ?? ''} ${keyOfReport(report)}`,
  );
  return [...groups.values()].map((parts) => ({
    ...parts.reduce((largest, part) => (bytesOf(part.report) > bytesOf(largest.report) ? part : largest)),
    bytes: parts.reduce((sum, { report }) => sum + bytesOf(report), 0),
  }));
}

function withoutRejection(models: ModelSet): ModelSet {
  const open = (model: Model): Model => ({ ...model, threshold: 0 });
  const applications = new Map([...models.applications].map(([service, model]) => [service, open(model)]));
  return { ...models, service: open(models.service), applications };
}
