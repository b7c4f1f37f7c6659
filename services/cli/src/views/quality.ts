import { percent } from '@flowsieve/export';
import type { QualityRow } from '@flowsieve/proto/usage';
import type { Column, RowFormat } from './rows.ts';

const FIGURES = [
  'homeRttMs',
  'networkRttMs',
  'delayMs',
  'lossUpPercent',
  'lossDownPercent',
  'jitterUpMs',
  'jitterDownMs',
  'throughputUpKbps',
  'throughputDownKbps',
] as const;

const KEYS: Column<QualityRow>[] = [
  { name: 'subscriber', isText: true, value: ({ subscriber }) => subscriber || null },
  { name: 'service', isText: true, value: ({ service }) => service },
];

const EXACT: Column<QualityRow>[] = [
  { name: 'poor_side', value: ({ side }) => side || null },
  { name: 'poor_cause', value: ({ cause }) => cause || null },
  ...(['judgedSeconds', 'poorHomeSeconds', 'poorNetworkSeconds', ...FIGURES] as const).map((field) => ({
    name: field.replace(/[A-Z]/g, '_$&').toLowerCase(),
    value: (row: QualityRow) => (row[field] === undefined ? null : Number(row[field].toFixed(3))),
  })),
];

const ROUNDED: Column<QualityRow>[] = [
  { name: 'judged', value: ({ judgedSeconds }) => duration(judgedSeconds) },
  { name: 'poor', value: (row) => percent(Math.min(1, (row.poorHomeSeconds + row.poorNetworkSeconds) / row.judgedSeconds), 0) },
  { name: 'trouble', isText: true, value: ({ side, cause }) => (side ? `${side} ${cause}` : null) },
  { name: 'home_rtt', value: ({ homeRttMs }) => worse('ms', homeRttMs) },
  { name: 'network_rtt', value: ({ networkRttMs }) => worse('ms', networkRttMs) },
  { name: 'jitter', value: ({ jitterUpMs, jitterDownMs }) => worse('ms', jitterUpMs, jitterDownMs) },
  { name: 'loss', value: ({ lossUpPercent, lossDownPercent }) => worse('%', lossUpPercent, lossDownPercent) },
  { name: 'down_rate', value: ({ throughputDownKbps: kbps }) => worse('Mbit/s', kbps && kbps / 1000) },
];

export function qualityColumns(format: RowFormat): Column<QualityRow>[] {
  return [...KEYS, ...(format === 'table' ? ROUNDED : EXACT)];
}

function worse(unit: string, ...figures: (number | undefined)[]): string | null {
  const measured = figures.filter((figure) => figure !== undefined);
  return measured.length === 0 ? null : `${Math.max(...measured).toFixed(1)}${unit === '%' ? '' : ' '}${unit}`;
}

function duration(seconds: number): string {
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)} min` : `${Math.round(seconds / 3600)} h`;
}
