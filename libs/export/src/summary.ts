import type { Service } from '@flowsieve/catalog';
import type { Basis, LabelledFlow } from '@flowsieve/models';
import { byteSize, percent, textTable } from './text-table.ts';

class Total {
  flows = 0;
  bytes = 0;
  readonly bytesByBasis = new Map<Basis, number>();

  add({ report, basis }: LabelledFlow): void {
    const bytes = report.bytesUp + report.bytesDown;
    this.flows++;
    this.bytes += bytes;
    if (basis) this.bytesByBasis.set(basis, (this.bytesByBasis.get(basis) ?? 0) + bytes);
  }
}

type ByApplication = Map<string | null, Total>;

/** Traffic by service and application, largest first, for people to read. */
export class Summary {
  private readonly services = new Map<Service | null, ByApplication>();

  add(_capture: string, flows: readonly LabelledFlow[]): string {
    for (const flow of flows) {
      let applications = this.services.get(flow.service);
      if (!applications) this.services.set(flow.service, (applications = new Map() as ByApplication));
      let total = applications.get(flow.application);
      if (!total) applications.set(flow.application, (total = new Total()));
      total.add(flow);
    }
    return '';
  }

  finish(): string {
    const totals = [...this.services.values()].flatMap((applications) => [...applications.values()]);
    if (totals.length === 0) return 'No IP flows.\n';
    const bytes = sum(totals, (total) => total.bytes);
    const byModel = sum(totals, (total) => total.bytesByBasis.get('model') ?? 0);
    const unknown = bytesOf(this.services.get(null));
    const rows = [...this.services]
      .sort(([a, ofA], [b, ofB]) => Number(a === null) - Number(b === null) || bytesOf(ofB) - bytesOf(ofA))
      .flatMap(([service, applications]) =>
        [...applications]
          .sort(([, a], [, b]) => b.bytes - a.bytes)
          .map(([application, total]) => [
            service?.id ?? 'unknown',
            application ?? '-',
            total.flows,
            byteSize(total.bytes),
            percent(total.bytes / bytes),
            service?.dscp ?? '-',
            [...total.bytesByBasis]
              .sort(([, a], [, b]) => b - a)
              .map(([basis]) => basis)
              .join(', ') || '-',
          ]),
      );
    const flows = sum(totals, (total) => total.flows);
    return (
      textTable([['SERVICE', 'APPLICATION', 'FLOWS', 'BYTES', 'SHARE', 'DSCP', 'BASIS'], ...rows], 'llrrrrl') +
      `\n${flows} ${flows === 1 ? 'flow' : 'flows'}, ${byteSize(bytes)}. Of the bytes: ` +
      `${percent((bytes - byModel - unknown) / bytes)} by rule, ${percent(byModel / bytes)} by model, ` +
      `${percent(unknown / bytes)} unknown.\n`
    );
  }
}

function sum(totals: Iterable<Total>, valueOf: (total: Total) => number): number {
  return [...totals].reduce((result, total) => result + valueOf(total), 0);
}

function bytesOf(applications: ByApplication | undefined): number {
  return sum(applications?.values() ?? [], (total) => total.bytes);
}
