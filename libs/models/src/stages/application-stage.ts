import type { Classifier } from '../classifier.ts';
import type { LabelledFlow } from './labelled-flow.ts';

/** The second level, for flows of the classifier's own service. Fills in the applications that no rule gave. */
export function labelApplications(classifier: Classifier, flows: readonly LabelledFlow[]): void {
  const open = flows.filter(({ application }) => application === null);
  if (open.length === 0) return;
  classifier.predict(open.map(({ report }) => report)).forEach((prediction, index) => {
    if (!prediction?.accepted) return;
    open[index].application = prediction.label;
    open[index].applicationBasis = 'model';
  });
}
