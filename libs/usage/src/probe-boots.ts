import type { Queryable } from '@flowsieve/database';
import type { LabelledFlow } from '@flowsieve/models';
import { NumberRanges } from './number-ranges.ts';

/** One run of one probe. */
interface BootId {
  probe: string;
  boot: string;
  scope: string;
}

/** Some reports of one run of a probe. */
export interface UsageBatch extends BootId {
  /** Totals since the probe started. */
  losses: { droppedPackets: number; droppedReports: number; droppedBytes: number };
  flows: readonly LabelledFlow[];
}

/** What has been counted of one run. Times are microseconds, and cover only this transaction's reports. */
export interface ProbeBoot extends BootId {
  /** It also holds the numbers of the gaps that are on the shelf. */
  counted: NumberRanges;
  /** How many numbers those are. */
  shelved: number;
  /** The probe's own totals, in the order of the loss ledger's values. */
  dropped: number[];
  firstReport: number;
  lastReport: number;
}

export function bootName({ probe, boot }: Omit<BootId, 'scope'>): string {
  return `${probe}\0${boot}`;
}

/** Holds the rows until the transaction ends. Every replica locks in the same order, so none can deadlock. */
export async function lockBoots(transaction: Queryable, ids: readonly BootId[]): Promise<Map<string, ProbeBoot>> {
  const distinct = new Map(ids.map(({ probe, boot, scope }) => [bootName({ probe, boot }), { probe, boot, scope }]));
  const rows = await transaction.query<BootId & { counted: number[]; shelved: number; dropped: number[] }>(
    `insert into probe_boots (probe, boot, scope)
     select * from json_to_recordset($1::text::json) as id (probe text, boot text, scope text) order by probe, boot
     on conflict (probe, boot) do update set scope = excluded.scope, last_stored = now()
     returning probe, boot, scope, covered as counted, shelved_reports as shelved,
       json_build_array(dropped_packets, dropped_reports, dropped_bytes) as dropped`,
    [JSON.stringify([...distinct.values()])],
  );
  return new Map(
    rows.map((row) => [
      bootName(row),
      { ...row, counted: new NumberRanges(row.counted), firstReport: Infinity, lastReport: -Infinity },
    ]),
  );
}

export async function saveBoots(transaction: Queryable, boots: Iterable<ProbeBoot>): Promise<void> {
  const rows = [...boots].map(({ probe, boot, counted, shelved, dropped, firstReport, lastReport }) => ({
    probe,
    boot,
    covered: counted.bounds,
    shelved,
    // The reports that the probe says it dropped have left gaps too, and are stated once.
    missing: Math.max(0, counted.missing + shelved - dropped[1]),
    dropped,
    // JSON turns the infinities of a boot with no new report into null, which `least` and `greatest` skip.
    first: firstReport / 1e6,
    last: lastReport / 1e6,
  }));
  await transaction.query(
    `update probe_boots as old set covered = new.covered, shelved_reports = new.shelved, missing_reports = new.missing,
       dropped_packets = new.dropped[1], dropped_reports = new.dropped[2], dropped_bytes = new.dropped[3],
       first_report = least(first_report, to_timestamp(new.first)),
       last_report = greatest(last_report, to_timestamp(new.last))
     from json_to_recordset($1::text::json)
       as new (probe text, boot text, covered jsonb, shelved bigint, missing bigint, dropped bigint[], first float8,
         last float8)
     where (old.probe, old.boot) = (new.probe, new.boot)`,
    [JSON.stringify(rows)],
  );
}
