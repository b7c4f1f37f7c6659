import type { Queryable } from '@flowsieve/database';
import { FlowsieveError } from '@flowsieve/errors';
import type { QueryUsageRequest, UsageRow } from '@flowsieve/proto/usage';
import { ledgerRows, queryAtMost } from './ledger-rows.ts';
import { Evidence, type Grain, USAGE } from './ledgers.ts';
import { type Calendar, checkSameHours, type ResolvedPeriod } from './period.ts';
import { Parameters, sumsOf } from './sql.ts';

/** About 200 MB in the exporter. */
const MAX_ROWS = 500_000;
const DIMENSIONS = ['subscriber', 'service', 'application'];
/** An hour states its offset, since one comes twice when the clocks go back. */
const TIME_FORMATS: Record<Grain, string> = {
  hour: 'YYYY-MM-DD"T"HH24:MITZH:TZM',
  day: 'YYYY-MM-DD',
  month: 'YYYY-MM',
};

type StoredRow = Partial<Pick<UsageRow, 'time' | 'subscriber' | 'service' | 'application'>> &
  Record<`${'proved' | 'estimated' | 'unknown'}_${'up' | 'down'}` | 'packets' | 'flows', number>;

export async function queryUsage(
  transaction: Queryable,
  calendar: Calendar,
  period: ResolvedPeriod,
  { groupBy, subscriber, services, limit }: Omit<QueryUsageRequest, 'period'>,
): Promise<UsageRow[]> {
  const { dimensions, grain } = parseGroups(groupBy);
  const { timeZone } = period.stated;
  if (grain) await checkSameHours(transaction, calendar, timeZone);
  const parameters = new Parameters();
  // Another zone's days are summed from hours.
  const coarsest = grain && timeZone !== calendar.timeZone ? 'hour' : (grain ?? 'month');
  const selection = { period, keys: [...dimensions, 'evidence'], grain: coarsest, subscriber, services };
  const entries = ledgerRows(USAGE, selection, parameters);
  // Many days make one row here, and four plain sums over them cost half of what the final ones would.
  const keys = selection.keys.join();
  const isDense = !grain && !dimensions.includes('service');
  const rows = isDense
    ? `(select ${keys}, ${sumsOf(USAGE.values)} from ${entries} group by ${keys}) as summed`
    : entries;
  if (grain) await transaction.query(`select set_config('timezone', $1, true)`, [timeZone]);
  const bucket = grain === 'hour' ? 'start' : `date_trunc('${grain}', start)`;
  const columns = [...(grain ? [`to_char(${bucket}, '${TIME_FORMATS[grain]}') as time`] : []), ...dimensions];
  const groups = [...(grain ? [bucket] : []), ...dimensions];
  const order = [...(grain ? [bucket] : []), 'sum(bytes_up) + sum(bytes_down) desc', ...dimensions];
  const stored = await queryAtMost<StoredRow>(
    transaction,
    `select ${[...columns, ...sums(dimensions.includes('application'))].join()} from ${rows}
     group by ${groups.join() || '()'} order by ${order.join()}`,
    parameters,
    { limit, most: MAX_ROWS },
  );
  return stored.map((row) => ({
    time: row.time ?? '',
    subscriber: row.subscriber ?? '',
    service: row.service ?? '',
    application: row.application ?? '',
    proved: { up: row.proved_up, down: row.proved_down },
    estimated: { up: row.estimated_up, down: row.estimated_down },
    unknown: { up: row.unknown_up, down: row.unknown_down },
    packets: row.packets,
    flows: row.flows,
  }));
}

function parseGroups(groupBy: readonly string[]): { dimensions: string[]; grain: Grain | undefined } {
  const grains = (Object.keys(TIME_FORMATS) as Grain[]).filter((grain) => groupBy.includes(grain));
  if (grains.length > 1 || !groupBy.every((name) => name === grains[0] || DIMENSIONS.includes(name))) {
    throw new FlowsieveError('bad-usage', `group by any of ${DIMENSIONS.join(', ')}, and one of hour, day, month`);
  }
  // An application's id is unique only within its service.
  const names = groupBy.includes('application') ? [...groupBy, 'service'] : groupBy;
  return { dimensions: DIMENSIONS.filter((name) => names.includes(name)), grain: grains.at(0) };
}

function sums(namesApplications: boolean): string[] {
  const leastProof = namesApplications ? Evidence.proved : Evidence.serviceProved;
  const conditions = {
    proved: `evidence >= ${leastProof}`,
    estimated: `evidence > ${Evidence.unknown} and evidence < ${leastProof}`,
    unknown: `evidence = ${Evidence.unknown}`,
  };
  const volumes = Object.entries(conditions).flatMap(([name, condition]) =>
    ['up', 'down'].map((way) => `coalesce(sum(bytes_${way}) filter (where ${condition}), 0) as ${name}_${way}`),
  );
  return [...volumes, 'coalesce(sum(packets), 0) as packets', 'coalesce(sum(flows), 0) as flows'];
}
