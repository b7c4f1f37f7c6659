import { byteSize, percent } from '@flowsieve/export';
import type { Period, UsageRow, Volume } from '@flowsieve/proto/usage';
import type { Column, RowFormat } from './rows.ts';

const EVIDENCE = ['proved', 'estimated', 'unknown'] as const;
const DIRECTIONS = ['up', 'down'] as const;
const GRAINS = ['hour', 'day', 'month'];

export function bothWays(volume: Volume | undefined): number {
  return volume ? volume.up + volume.down : 0;
}

function bytesOf(row: UsageRow, direction: keyof Volume): number {
  return EVIDENCE.reduce((sum, evidence) => sum + (row[evidence]?.[direction] ?? 0), 0);
}

function keyColumns(groupBy: readonly string[], format: RowFormat): Column<UsageRow>[] {
  const key = (name: string, value: (row: UsageRow) => string | null): Column<UsageRow> => ({
    name,
    isText: true,
    value,
  });
  const columns = [
    ...GRAINS.map((grain) => key(grain, ({ time }) => time)),
    key('subscriber', ({ subscriber }) => subscriber || null),
    key('service', ({ service }) => service || (format === 'table' ? 'unknown' : null)),
    key('application', ({ application }) => application || null),
  ];
  return columns.filter(
    ({ name }) => groupBy.includes(name) || (name === 'service' && groupBy.includes('application')),
  );
}

export const EXACT_COLUMNS: Column<UsageRow>[] = [
  ...DIRECTIONS.map((direction) => ({ name: `bytes_${direction}`, value: (row: UsageRow) => bytesOf(row, direction) })),
  ...EVIDENCE.flatMap((evidence) =>
    DIRECTIONS.map((direction) => ({
      name: `${evidence}_${direction}`,
      value: (row: UsageRow) => row[evidence]?.[direction] ?? 0,
    })),
  ),
  { name: 'packets', value: ({ packets }) => packets },
  { name: 'flows', value: ({ flows }) => flows },
];

const ROUNDED_COLUMNS: Column<UsageRow>[] = [
  { name: 'flows', value: ({ flows }) => flows },
  ...DIRECTIONS.map((direction) => ({ name: direction, value: (row: UsageRow) => byteSize(bytesOf(row, direction)) })),
  ...EVIDENCE.map((evidence) => ({ name: evidence, value: (row: UsageRow) => sizeOrNone(bothWays(row[evidence])) })),
];

export function sizeOrNone(bytes: number): string | null {
  return bytes === 0 ? null : byteSize(bytes);
}

export function usageColumns(groupBy: readonly string[], format: RowFormat): Column<UsageRow>[] {
  return [...keyColumns(groupBy, format), ...(format === 'table' ? ROUNDED_COLUMNS : EXACT_COLUMNS)];
}

export function usageFooter(rows: readonly UsageRow[], period: Period | undefined, isCut: boolean): string {
  const sums = EVIDENCE.map((evidence) => rows.reduce((sum, row) => sum + bothWays(row[evidence]), 0));
  const total = sums.reduce((sum, bytes) => sum + bytes);
  const shares = EVIDENCE.map((evidence, index) => `${percent(sums[index] / total)} ${evidence}`);
  return `\n${byteSize(total)}${isCut ? ' in these rows' : ''}, ${describePeriod(period)}: ${shares.join(', ')}.\n`;
}

export function describePeriod(period: Period | undefined): string {
  const shown = (time: string): string => time.replace('T00:00', '').replace('T', ' ');
  const bounds = [
    period?.from && `from ${shown(period.from)}`,
    period?.before && `before ${shown(period.before)}`,
  ].filter(Boolean);
  return `${bounds.join(' and ') || 'over all stored time'} (${period?.timeZone ?? 'UTC'})`;
}

export function periodJson(period: Period | undefined): object {
  return { from: period?.from || null, before: period?.before || null, time_zone: period?.timeZone };
}
