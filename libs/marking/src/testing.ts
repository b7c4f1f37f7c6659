import type { Service } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';

export function service(id: string, dscp: number): Service {
  return { id, dscp, class: 'general', needs: { delayMs: 1, jitterMs: 1, lossPercent: 1 }, sensitive: false };
}

export const CALLS = service('calls', 34);
export const VIDEO = service('video-streaming', 26);
export const UPDATES = service('software-update', 1);
export const WEB = service('web', 0);

export function labelled(report: FlowReport, label: Service | null): LabelledFlow {
  return { report, service: label, confidence: null, basis: null, application: null, applicationBasis: null };
}
