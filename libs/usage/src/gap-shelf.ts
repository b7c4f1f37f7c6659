// While one service's classifier is down, each of its reports is a gap in its probe's numbers. In the boot's own row
// they would all be rewritten by every transaction, so they go to a table from which only those nearby are read.
import type { Queryable } from '@flowsieve/database';
import { lengthOfGaps } from './number-ranges.ts';
import { bootName, type ProbeBoot, type UsageBatch } from './probe-boots.ts';

/** A row holds the gaps within this many numbers, or one longer gap. */
const ROW_SPAN = 8192;
/** Reordering alone leaves a gateway fewer, so it never needs the shelf. */
const MAX_KEPT_RANGES = 32;

/** Some numbers of one boot, less than a row's span apart. */
interface Stretch {
  probe: string;
  boot: string;
  low: number;
  high: number;
}

/** Takes back the gaps that these batches' reports may fall into. */
export async function unshelveGaps(
  transaction: Queryable,
  boots: Map<string, ProbeBoot>,
  batches: readonly UsageBatch[],
): Promise<void> {
  const wanted = doubtfulNumbers(boots, batches);
  if (wanted.length === 0) return;
  // Of the rows that begin over a span before a number, only the last can reach it.
  const rows = await transaction.query<{ probe: string; boot: string; gaps: number[][] }>(
    `with taken as (
       delete from report_gaps where ctid = any (array (
         select found.ctid from json_to_recordset($1::text::json) as wanted (probe text, boot text, low bigint, high bigint),
         lateral (
           select ctid from report_gaps
           where probe = wanted.probe and boot = wanted.boot and after > low and first <= high and first >= (
             select coalesce(max(first), 0) from report_gaps
             where probe = wanted.probe and boot = wanted.boot and first <= low - ${ROW_SPAN})
           offset 0) as found))
       returning *)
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
  const rows: object[] = [];
  for (const boot of boots) {
    if (boot.counted.bounds.length <= 2 * MAX_KEPT_RANGES) continue;
    const taken = boot.counted.closeGaps();
    boot.shelved += lengthOfGaps(taken);
    for (const gaps of inRows(taken))
      rows.push({ probe: boot.probe, boot: boot.boot, first: gaps[0], after: gaps.at(-1), gaps });
  }
  if (rows.length === 0) return;
  await transaction.query(
    'insert into report_gaps select * from json_populate_recordset(null::report_gaps, $1::text::json)',
    [JSON.stringify(rows)],
  );
}

/** Those that look counted, and may be in a shelved gap. A probe's newest reports are not among them. */
function doubtfulNumbers(boots: Map<string, ProbeBoot>, batches: readonly UsageBatch[]): Stretch[] {
  const byBoot = new Map<ProbeBoot, Map<number, Stretch>>();
  for (const batch of batches) {
    const boot = boots.get(bootName(batch)) as ProbeBoot;
    if (boot.shelved === 0) continue;
    const stretches = byBoot.get(boot) ?? new Map<number, Stretch>();
    byBoot.set(boot, stretches);
    for (const { report } of batch.flows) {
      const { sequence } = report;
      if (sequence === null || !boot.counted.has(sequence)) continue;
      const span = Math.floor(sequence / ROW_SPAN);
      const { low = sequence, high = sequence } = stretches.get(span) ?? {};
      stretches.set(span, {
        probe: boot.probe,
        boot: boot.boot,
        low: Math.min(low, sequence),
        high: Math.max(high, sequence),
      });
    }
  }
  return [...byBoot.values()].flatMap((stretches) => [...stretches.values()]);
}

function* inRows(gaps: number[]): Generator<number[]> {
  for (let start = 0, end = 2; start < gaps.length; start = end, end += 2) {
    while (end < gaps.length && gaps[end + 1] <= gaps[start] + ROW_SPAN) end += 2;
    yield gaps.slice(start, end);
  }
}
