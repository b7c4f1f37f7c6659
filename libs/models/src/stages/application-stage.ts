import type { Classifier } from '../classifier.ts';
import type { Prediction } from '../confidence.ts';
import { type LabelledFlow, reportOf } from './labelled-flow.ts';

/** The second level, for flows of the classifier's own service. Fills in the applications that no rule gave. */
export function labelApplications(classifier: Classifier, flows: readonly LabelledFlow[]): void {
  const open = flows.filter(lacksApplication);
  if (open.length > 0) accept(classifier.predict(open.map(reportOf)), open);
}

function lacksApplication({ application }: LabelledFlow): boolean {
  return application === null;
}

function accept(predictions: (Prediction | undefined)[], flows: LabelledFlow[]): void {
  for (let index = 0; index < flows.length; index++) {
    const prediction = predictions[index];
    if (!prediction?.accepted) continue;
    flows[index].application = prediction.label;
    flows[index].applicationBasis = 'model';
  }
}
