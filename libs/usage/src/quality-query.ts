import type { Queryable } from '@flowsieve/database';
import type { QualityRow, QueryQualityRequest } from '@flowsieve/proto/usage';
import { qualityFigures } from '@flowsieve/quality';
import { ledgerRows, queryAtMost } from './ledger-rows.ts';
import { MEASURE_COLUMNS, QUALITY, TROUBLES } from './ledgers.ts';
import type { ResolvedPeriod } from './period.ts';
import { Parameters, sumsOf } from './sql.ts';

/** The answer is one message. */
const MAX_ROWS = 100_000;
const POOR_TIME = `sum(${TROUBLES.map(({ column }) => column).join(' + ')})`;

type StoredRow = Record<string, number> & Pick<QualityRow, 'subscriber' | 'service'>;

export async function queryQuality(
  transaction: Queryable,
  period: ResolvedPeriod,
  { subscriber, services, poorOnly, limit }: Omit<QueryQualityRequest, 'period'>,
): Promise<QualityRow[]> {
  const parameters = new Parameters();
  const rows = ledgerRows(QUALITY, { period, keys: QUALITY.keys, grain: 'month', subscriber, services }, parameters);
  const stored = await queryAtMost<StoredRow>(
    transaction,
    `select subscriber, service, ${sumsOf(QUALITY.values)} from ${rows} group by subscriber, service
     ${poorOnly ? `having ${POOR_TIME} > 0` : ''} order by ${POOR_TIME} desc, subscriber, service`,
    parameters,
    { limit, most: MAX_ROWS },
  );
  return stored.map(asQualityRow);
}

function asQualityRow(row: StoredRow): QualityRow {
  const seconds = (milliseconds: number): number => Math.ceil(milliseconds / 1000);
  const poorOn = (wanted: string): number =>
    TROUBLES.reduce((sum, { side, column }) => sum + (side === wanted ? row[column] : 0), 0);
  const worseSide = poorOn('home') > poorOn('network') ? 'home' : 'network';
  const worst = TROUBLES.filter(({ side, column }) => side === worseSide && row[column] > 0)
    .sort((one, other) => row[other.column] - row[one.column])
    .at(0);
  const figures = Object.entries(qualityFigures(MEASURE_COLUMNS.map((column) => row[column])));
  return {
    subscriber: row.subscriber,
    service: row.service,
    judgedSeconds: seconds(row.judged_ms),
    poorHomeSeconds: seconds(poorOn('home')),
    poorNetworkSeconds: seconds(poorOn('network')),
    side: worst?.side ?? '',
    cause: worst?.cause ?? '',
    ...Object.fromEntries(figures.filter(([, figure]) => figure !== null)),
  };
}
