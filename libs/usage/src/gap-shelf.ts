// While one service's classifier is down, each of its reports is a gap in its probe's numbers. In the boot's own row
// they would all be rewritten by every transaction, so they go to a table from which only those nearby are read.
import type { Queryable } from '@flowsieve/database';
import { lengthOfGaps } from './number-ranges.ts';
import { bootName, type ProbeBoot, type UsageBatch } from './probe-boots.ts';

/** A row's gaps lie within this many numbers. Longer gaps are few, and stay with the boot. */
const ROW_SPAN = 8192;
/** Reordering alone leaves a gateway fewer, so it never needs the shelf. */
const MAX_KEPT_RANGES = 256;

/** Takes back the gaps that these batches' reports may fall into. */
export async function unshelveGaps(
  transaction: Queryable,
  boots: Map<string, ProbeBoot>,
  batches: readonly UsageBatch[],
): Promise<void> {
  const wanted = batches
    .filter((batch) => boots.get(bootName(batch))?.shelved)
    .flatMap(({ probe, boot, flows }) => spansOf(flows).map((start) => ({ probe, boot, start })));
  if (wanted.length === 0) return;
  const rows = await transaction.query<{ probe: string; boot: string; gaps: number[][] }>(
    `with taken as (
       delete from report_gaps as shelf
       using (select distinct * from json_to_recordset($1::text::json) as span (probe text, boot text, start bigint)) as wanted
       where (shelf.probe, shelf.boot) = (wanted.probe, wanted.boot)
         and first > start - ${ROW_SPAN} and first < start + ${ROW_SPAN}
       returning shelf.*)
     select probe, boot, json_agg(gaps) as gaps from taken group by probe, boot`,
    [JSON.stringify(wanted)],
  );
  for (const row of rows) {
    const boot = boots.get(bootName(row)) as ProbeBoot;
    const gaps = row.gaps.flat();
    boot.counted.openGaps(gaps);
    boot.shelved -= lengthOfGaps(gaps);
  }
}

export async function shelveGaps(transaction: Queryable, boots: Iterable<ProbeBoot>): Promise<void> {
  const rows: { probe: string; boot: string; first: number; gaps: number[] }[] = [];
  for (const boot of boots) {
    if (boot.counted.bounds.length <= 2 * MAX_KEPT_RANGES) continue;
    const taken = boot.counted.closeGaps(ROW_SPAN);
    boot.shelved += lengthOfGaps(taken);
    for (const gaps of inRows(taken)) rows.push({ probe: boot.probe, boot: boot.boot, first: gaps[0], gaps });
  }
  if (rows.length === 0) return;
  await transaction.query(
    `insert into report_gaps
     select * from json_to_recordset($1::text::json) as shelved (probe text, boot text, first bigint, gaps json)`,
    [JSON.stringify(rows)],
  );
}

function spansOf(flows: UsageBatch['flows']): number[] {
  const starts = new Set<number>();
  for (const { report } of flows)
    if (report.sequence !== null) starts.add(report.sequence - (report.sequence % ROW_SPAN));
  return [...starts];
}

function* inRows(gaps: number[]): Generator<number[]> {
  for (let start = 0, end = 0; start < gaps.length; start = end) {
    while (end < gaps.length && gaps[end + 1] <= gaps[start] + ROW_SPAN) end += 2;
    yield gaps.slice(start, end);
  }
}
