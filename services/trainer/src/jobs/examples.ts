import { type Example, groupBy } from '@flowsieve/training';
import { type KeptFlow, labelOf, reportOf } from '../sample/kept-flow.ts';

/** Of one application: the flows that all subscribers share out, and what each may give however many there are. */
const SHARED_FLOWS = 2000;
const LEAST_PER_SUBSCRIBER = 30;

/** The labelled flows, still in the order of their arrival. Of a busy subscriber's, only the latest count. */
export function fairExamples(flows: readonly KeptFlow[]): Example[] {
  const labelled = flows.filter((flow): flow is KeptFlow & { service: string } => flow.service !== null);
  const subscribers = new Set(labelled.map(({ subscriber }) => subscriber)).size;
  const most = Math.max(LEAST_PER_SUBSCRIBER, Math.floor(SHARED_FLOWS / subscribers));
  const cells = groupBy(labelled, (flow) => `${labelOf(flow)} ${flow.subscriber}`);
  const chosen = new Set([...cells.values()].flatMap((own) => own.slice(-most)));
  return labelled
    .filter((flow) => chosen.has(flow))
    .map((flow) => ({
      service: flow.service,
      application: flow.application,
      // Scoring takes flows with the same ends in one capture for one, and these have no ends.
      capture: flow.id,
      source: flow.subscriber,
      report: reportOf(flow),
    }));
}
