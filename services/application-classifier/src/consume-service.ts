import type { Consumer } from '@flowsieve/bus';
import { labelApplications } from '@flowsieve/models';
import {
  applicationClassifierGroup,
  type CarriedFlow,
  consumeStage,
  LABELLED_TOPIC,
  readLabelled,
  serviceTopic,
  withoutMatrices,
  writeLabelled,
} from '@flowsieve/reports';
import type { Host, Resources } from '@flowsieve/runtime';
import type { ServedModel } from '@flowsieve/serving';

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
    read: (message) => readLabelled(message, clusterKey),
    handle(batches) {
      const flows = batches.flatMap((batch) => batch.flows);
      // An early report counts nothing, and only its service is acted on.
      const counting = flows.filter(({ report }) => report.kind !== 'early');
      if (model.classifier) labelApplications(model.classifier, counting);
      for (const flow of flows)
        if (hasMatrices(flow) && !isWorthLearning(flow)) flow.message = withoutMatrices(flow.message);
      return writeLabelled(LABELLED_TOPIC, batches, clusterKey);
    },
  });
}

/** The trainer learns from what rules proved, and looks for groups in what nothing explained, which may never end. */
function isWorthLearning({ report, applicationBasis }: CarriedFlow): boolean {
  return report.kind !== 'early' && report.windows.length > 0 && applicationBasis !== 'model';
}

function hasMatrices({ report }: CarriedFlow): boolean {
  return report.windows.length + report.earlierWindows.length + report.firstPackets.length > 0;
}
