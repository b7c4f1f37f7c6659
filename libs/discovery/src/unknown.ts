import { OTHER_APPLICATION } from '@flowsieve/catalog';
import type { LabelledFlow } from '@flowsieve/models';
import { BACKGROUND_SERVICE, isLearnable } from '@flowsieve/training';

/** Whether nothing has named the flow's application, and it shows enough to be compared. */
export function isUnknown(flow: LabelledFlow): boolean {
  const { service, application } = flow;
  return (
    (application === null || application === OTHER_APPLICATION) && service?.id !== BACKGROUND_SERVICE && isLearnable(flow)
  );
}
