import type { RuleBasis, Service } from '@flowsieve/catalog';
import type { FlowReport } from '@flowsieve/flows';

export type Basis = RuleBasis | 'model';

/** What is unknown is null. */
export interface LabelledFlow {
  report: FlowReport;
  service: Service | null;
  confidence: number | null;
  basis: Basis | null;
  application: string | null;
  applicationBasis: Basis | null;
}

export function reportOf({ report }: LabelledFlow): FlowReport {
  return report;
}
