import { createHash } from 'node:crypto';
import { disclosedLabel, PRIVATE_SERVICE, type Service, UNKNOWN_SERVICE } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';

/** What a collector is told of a flow's label. */
export interface ExportLabel {
  /** `service/application`, the service alone, `private` or `unknown`. */
  name: string;
  id: number;
  service: string;
  serviceId: number;
  class: string;
  /** Null where the service is unknown or withheld. */
  dscp: number | null;
}

/** The same everywhere and always, with no table to agree on. */
function idOf(name: string): number {
  return name === UNKNOWN_SERVICE ? 0 : createHash('sha256').update(name).digest().readUInt32BE(0);
}

function describe(flow: Pick<LabelledFlow, 'service' | 'application'>, namesSensitive: boolean): ExportLabel {
  const label = disclosedLabel(flow, namesSensitive);
  const service = label.service ?? UNKNOWN_SERVICE;
  const name = label.service !== null && label.application !== null ? `${service}/${label.application}` : service;
  const dscp = service === PRIVATE_SERVICE ? null : (flow.service?.dscp ?? null);
  return { name, id: idOf(name), service, serviceId: idOf(service), class: label.class ?? '', dscp };
}

export const UNKNOWN_LABEL = describe({ service: null, application: null }, false);

/** Makes each label once. A new catalog has new `Service` objects, so its changes take effect at once. */
export class ExportLabels {
  private readonly byService = new WeakMap<Service, Map<string | null, ExportLabel>>();
  private readonly namesSensitive: boolean;

  constructor(namesSensitive: boolean) {
    this.namesSensitive = namesSensitive;
  }

  of(flow: LabelledFlow): ExportLabel {
    if (!flow.service) return UNKNOWN_LABEL;
    let labels = this.byService.get(flow.service);
    if (!labels) this.byService.set(flow.service, (labels = new Map<string | null, ExportLabel>()));
    let label = labels.get(flow.application);
    if (!label) labels.set(flow.application, (label = describe(flow, this.namesSensitive)));
    return label;
  }
}

/** The mark that a gateway gave the flow, or else the one that the catalog asks for. */
export function markOf(report: FlowReport, label: ExportLabel): number | null {
  return label.dscp === null ? null : (report.appliedDscp ?? label.dscp);
}

/** Collectors want interfaces. These two stand for the sides of the probe. */
export const Interface = { home: 1, network: 2 } as const;
