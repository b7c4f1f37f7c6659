import { type Catalog, disclosedLabel, type Service, UNKNOWN_SERVICE } from '@flowsieve/catalog';
import type { Basis, LabelledFlow } from '@flowsieve/models';
import { formatAddress } from '@flowsieve/packets';
import { QualityTotals } from '@flowsieve/quality';
import { Devices } from './devices.ts';
import { FlowSlices } from './flow-slices.ts';
import { Largest } from './largest.ts';
import { TimeSteps } from './time-steps.ts';
import { entryOf, Usage } from './usage.ts';

/** More would slow the page's search. */
const LISTED_FLOWS = 10_000;

export class ServiceTraffic extends Usage {
  readonly name: string;
  /** Null for unknown traffic, and for sensitive services under their common name. */
  readonly service: Service | null;
  readonly applications = new Map<string | null, Usage>();
  readonly quality = new QualityTotals();

  constructor(name: string, service: Service | null) {
    super();
    this.name = name;
    this.service = service;
  }
}

/** Sums up any number of flows in bounded memory. */
export class Traffic {
  readonly catalog: Catalog;
  readonly namesSensitive: boolean;
  readonly total = new Usage();
  readonly services = new Map<string, ServiceTraffic>();
  readonly bases = new Map<Basis | null, Usage>();
  readonly devices = new Devices();
  readonly timeSteps = new TimeSteps();
  /** For the tracker's `observers`. */
  readonly slices = new FlowSlices(this.timeSteps);
  readonly largestFlows = new Largest<LabelledFlow>(LISTED_FLOWS);
  startMs = Infinity;
  endMs = -Infinity;

  constructor(catalog: Catalog, namesSensitive: boolean) {
    this.catalog = catalog;
    this.namesSensitive = namesSensitive;
  }

  add(flows: readonly LabelledFlow[]): void {
    for (const flow of flows) this.addFlow(flow);
  }

  private addFlow(flow: LabelledFlow): void {
    const { report } = flow;
    const { clientIsHome, bytesUp, bytesDown } = report;
    const usage = new Usage();
    usage.add({ flows: 1, up: clientIsHome ? bytesUp : bytesDown, down: clientIsHome ? bytesDown : bytesUp });
    const label = disclosedLabel(flow, this.namesSensitive);
    const name = label.service ?? UNKNOWN_SERVICE;
    const own = entryOf(this.services, name, () => new ServiceTraffic(name, label.class ? flow.service : null));

    this.total.add(usage);
    own.add(usage);
    entryOf(own.applications, label.application, noUsage).add(usage);
    entryOf(this.bases, flow.basis, noUsage).add(usage);
    this.devices.add(formatAddress(clientIsHome ? report.client : report.server), report.subscriber, name, usage);
    this.slices.spread(report, name);
    this.largestFlows.add(flow, usage.bytes);
    this.startMs = Math.min(this.startMs, report.start / 1000);
    this.endMs = Math.max(this.endMs, report.end / 1000);
    if (report.quality && flow.service) own.quality.add(report.quality, flow.service.needs);
  }
}

function noUsage(): Usage {
  return new Usage();
}
