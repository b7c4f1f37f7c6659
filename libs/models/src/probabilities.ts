import type { FlowReport } from '@flowsieve/flows';
import type { Classifier } from './classifier.ts';
import { matricesOf, type RepresentationName } from './model-set.ts';
import { Tally } from './tally.ts';

/** The softmax behind a prediction, for each of the model's labels. Empty for a flow that shows nothing to judge. */
export function probabilitiesOf(
  classifier: Classifier,
  representation: RepresentationName,
  report: FlowReport,
): number[] {
  const tally = new Tally([matricesOf(representation, classifier.model).votesOf(report)]);
  if (tally.samples.length === 0) return [];
  const logits = [...tally.mean(classifier.run(tally.samples).logits, classifier.model.labels.length)];
  return logits.map((logit) => 1 / logits.reduce((sum, other) => sum + Math.exp(other - logit), 0));
}
