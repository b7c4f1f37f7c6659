import { percent } from '@flowsieve/export';
import type { QualityRow } from '@flowsieve/proto/usage';
import { FIGURE_COLUMNS, worseOf } from '@flowsieve/quality';
import type { Column, RowFormat } from './rows.ts';

const KEYS: Column<QualityRow>[] = [
  { name: 'subscriber', isText: true, value: ({ subscriber }) => subscriber || null },
  { name: 'service', isText: true, value: ({ service }) => service },
];

const EXACT: Column<QualityRow>[] = [
  { name: 'poor_side', value: ({ side }) => side || null },
  { name: 'poor_cause', value: ({ cause }) => cause || null },
  { name: 'judged_seconds', value: ({ judgedSeconds }) => judgedSeconds },
  { name: 'poor_home_seconds', value: ({ poorHomeSeconds }) => poorHomeSeconds },
  { name: 'poor_network_seconds', value: ({ poorNetworkSeconds }) => poorNetworkSeconds },
  ...FIGURE_COLUMNS.map(({ figure, column }) => ({
    name: column,
    value: (row: QualityRow) => (row[figure] === undefined ? null : Number(row[figure].toFixed(3))),
  })),
];

const ROUNDED: Column<QualityRow>[] = [
  { name: 'judged', value: ({ judgedSeconds }) => duration(judgedSeconds) },
  {
    name: 'poor',
    value: (row) => percent(Math.min(1, (row.poorHomeSeconds + row.poorNetworkSeconds) / row.judgedSeconds), 0),
  },
  { name: 'trouble', isText: true, value: ({ side, cause }) => (side ? `${side} ${cause}` : null) },
  { name: 'home_rtt', value: ({ homeRttMs }) => shown(homeRttMs, ' ms') },
  { name: 'network_rtt', value: ({ networkRttMs }) => shown(networkRttMs, ' ms') },
  { name: 'jitter', value: ({ jitterUpMs, jitterDownMs }) => shown(worseOf(jitterUpMs, jitterDownMs), ' ms') },
  { name: 'loss', value: ({ lossUpPercent, lossDownPercent }) => shown(worseOf(lossUpPercent, lossDownPercent), '%') },
  {
    name: 'down_rate',
    value: ({ throughputDownKbps: kbps }) =>
      kbps && kbps >= 1000 ? shown(kbps / 1000, ' Mbit/s') : shown(kbps, ' kbit/s'),
  },
];

export function qualityColumns(format: RowFormat): Column<QualityRow>[] {
  return [...KEYS, ...(format === 'table' ? ROUNDED : EXACT)];
}

function shown(figure: number | null | undefined, unit: string): string | null {
  return typeof figure === 'number' ? figure.toFixed(1) + unit : null;
}

function duration(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}
