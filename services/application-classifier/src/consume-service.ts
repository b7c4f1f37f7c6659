import type { Consumer } from '@flowsieve/bus';
import { labelApplications } from '@flowsieve/models';
import {
  applicationClassifierGroup,
  type CarriedFlow,
  consumeStage,
  flowsOf,
  LABELLED_TOPIC,
  readLabelled,
  serviceTopic,
  withoutMatrices,
  writeLabelled,
} from '@flowsieve/reports';
import type { Host, Resources } from '@flowsieve/runtime';
import type { ServedModel } from '@flowsieve/serving';

/** About 4,000 reports: enough for the model's batches, and few enough to die young in the garbage collector. */
const MAX_RUN_BYTES = 384 << 10;

/** Moves one service's flows to the labelled topic, through its model if it has one. */
export function consumeService(
  service: string,
  model: ServedModel,
  { bus, clusterKey }: Pick<Resources, 'bus' | 'clusterKey'>,
  host: Host,
): Promise<Consumer> {
  return consumeStage(bus, host, {
    name: 'application-classifier',
    group: applicationClassifierGroup(service),
    topic: serviceTopic(service),
    maxRunBytes: MAX_RUN_BYTES,
    read: (message) => readLabelled(message, clusterKey),
    handle(batches) {
      const flows = flowsOf(batches);
      if (model.classifier) labelApplications(model.classifier, flows.filter(isCounted));
      dropIdleMatrices(flows);
      return writeLabelled(LABELLED_TOPIC, batches, clusterKey);
    },
  });
}

/** An early report counts nothing, and only its service is acted on. */
function isCounted({ report }: CarriedFlow): boolean {
  return report.kind !== 'early';
}

function dropIdleMatrices(flows: readonly CarriedFlow[]): void {
  for (const flow of flows)
    if (hasMatrices(flow) && !isWorthLearning(flow)) flow.message = withoutMatrices(flow.message);
}

/** The trainer learns from what rules proved, and looks for groups in what nothing explained, which may never end. */
function isWorthLearning({ report, applicationBasis }: CarriedFlow): boolean {
  return report.kind !== 'early' && report.windows.length > 0 && applicationBasis !== 'model';
}

function hasMatrices({ report }: CarriedFlow): boolean {
  return report.windows.length + report.earlierWindows.length + report.firstPackets.length > 0;
}
