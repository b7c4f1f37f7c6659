import type { Queryable } from '@flowsieve/database';
import type { ProbeLoss } from '@flowsieve/proto/usage';
import { ledgerRows } from './ledger-rows.ts';
import { LOSS } from './ledgers.ts';
import { scopeOf } from './opt-outs.ts';
import type { ResolvedPeriod } from './period.ts';
import { Parameters } from './sql.ts';

/** Only probes that lost something. */
export function queryLoss(transaction: Queryable, period: ResolvedPeriod, subscriber: string): Promise<ProbeLoss[]> {
  const parameters = new Parameters();
  const scope = scopeOf(subscriber);
  const rows = ledgerRows(
    LOSS,
    { period, keys: LOSS.keys, grain: 'hour', subscriber: scope, services: [] },
    parameters,
  );
  const [from, before] = period.whole.hour;
  return transaction.query<ProbeLoss>(
    `select probe, scope, sum(packets) as "droppedPackets", sum(reports) as "droppedReports",
       sum(bytes) as "droppedBytes", sum(missing) as "missingReports"
     from (
       select probe, subscriber, dropped_packets, dropped_reports, dropped_bytes, 0 from ${rows}
       union all
       select probe, scope, 0, 0, 0, missing_reports from probe_boots
       where missing_reports > 0 and last_report >= to_timestamp(${from}) and first_report < to_timestamp(${before})
         and ${parameters.add(scope, 'text')} in ('', scope)
     ) as loss (probe, scope, packets, reports, bytes, missing)
     group by probe, scope order by probe, scope`,
    parameters.values,
  );
}
