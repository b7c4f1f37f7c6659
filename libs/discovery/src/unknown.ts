import { OTHER_APPLICATION } from '@flowsieve/catalog';
import type { LabelledFlow } from '@flowsieve/models';
import { BACKGROUND_SERVICE, isLearnable } from '@flowsieve/training';

/** Whether nothing has named the flow's application, and it shows enough to be compared. */
export function isUnknown(flow: LabelledFlow): boolean {
  const { service, application, applicationBasis: basis } = flow;
  const isPresumed = basis === 'unlisted-name' || (basis === 'model' && application === OTHER_APPLICATION);
  return (application === null || isPresumed) && service?.id !== BACKGROUND_SERVICE && isLearnable(flow);
}
