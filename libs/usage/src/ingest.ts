import type { Database } from '@flowsieve/database';
import { shelveGaps, unshelveGaps } from './gap-shelf.ts';
import { OptOuts } from './opt-outs.ts';
import { optOutsOf } from './privacy.ts';
import { bootName, lockBoots, type ProbeBoot, saveBoots, type UsageBatch } from './probe-boots.ts';
import { lock } from './sql.ts';
import { MAX_COUNT, Tally, type TallyRules } from './tally.ts';

/** Counts each report once, in whatever order, batching or replica it comes: its number commits with its bytes. */
export function ingest(database: Database, batches: readonly UsageBatch[], rules: TallyRules): Promise<Tally> {
  return database.transaction(async (transaction) => {
    await lock(transaction, 'ingest', true);
    const optOuts = new OptOuts(await optOutsOf(transaction, subscribersIn(batches)));
    const boots = await lockBoots(transaction, batches);
    await unshelveGaps(transaction, boots, batches);
    const tally = new Tally(rules);
    for (const batch of batches) count(batch, boots.get(bootName(batch)) as ProbeBoot, optOuts, tally);
    await shelveGaps(transaction, boots.values());
    await saveBoots(transaction, boots.values());
    for (const entries of [tally.usage, tally.quality, tally.loss]) await entries.append(transaction);
    return tally;
  });
}

function subscribersIn(batches: readonly UsageBatch[]): Set<string> {
  const subscribers = new Set<string>();
  for (const { scope, flows } of batches) {
    subscribers.add(scope);
    for (const { report } of flows) subscribers.add(report.subscriber ?? scope);
  }
  return subscribers;
}

function count(batch: UsageBatch, boot: ProbeBoot, optOuts: OptOuts, tally: Tally): void {
  let latest = -Infinity;
  for (const flow of batch.flows) {
    const { sequence, subscriber, countedFrom, end } = flow.report;
    latest = Math.max(latest, end);
    // An early report has no number, and its bytes come again in the next.
    if (sequence === null) continue;
    if (!boot.counted.add(sequence)) {
      tally.reports.duplicate++;
    } else if (optOuts.withholds(subscriber, tally.booked(countedFrom))) {
      tally.reports.withheld++;
    } else {
      tally.add(flow);
      boot.firstReport = Math.min(boot.firstReport, tally.booked(countedFrom));
      boot.lastReport = Math.max(boot.lastReport, tally.booked(end));
    }
  }
  const time = tally.booked(latest);
  const { droppedPackets, droppedReports, droppedBytes } = batch.losses;
  [droppedPackets, droppedReports, droppedBytes].forEach((total, at) => {
    const increase = Math.min(total - boot.dropped[at], MAX_COUNT);
    if (increase <= 0) return;
    boot.dropped[at] = total;
    if (!optOuts.withholds(boot.scope, time))
      tally.loss.at(tally.hourOf(time), [boot.scope, boot.probe])[at] += increase;
  });
}
