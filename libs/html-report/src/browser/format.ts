import type { Unit } from '../page.ts';

export const NO_VALUE = '–';

const whole = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const rounded = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const PREFIXES = ['', 'k', 'M', 'G', 'T', 'P'];
const TIME_UNITS = [
  ['d', 86_400],
  ['h', 3600],
  ['min', 60],
  ['s', 1],
] as const;

function withPrefix(value: number, unit: string): string {
  const power = Math.min(PREFIXES.length - 1, Math.floor(Math.log10(Math.max(1, value)) / 3));
  return `${rounded.format(value / 1000 ** power)} ${PREFIXES[power]}${unit}`;
}

function duration(seconds: number): string {
  const [unit, length] = TIME_UNITS.find(([, each]) => seconds >= each) ?? ['ms', 0.001];
  return `${rounded.format(seconds / length)} ${unit}`;
}

const FORMATS: Record<Unit, (value: number) => string> = {
  count: (value) => whole.format(value),
  decimal: (value) => value.toFixed(2),
  bytes: (value) => withPrefix(value, 'B'),
  bitRate: (value) => withPrefix(value, 'bit/s'),
  // Something is never shown as nothing, nor nearly all as all.
  share: (value) =>
    value > 0 && value < 0.0005
      ? '<0.1%'
      : value < 1 && value >= 0.9995
        ? '>99.9%'
        : `${rounded.format(Math.round(1000 * value) / 10)}%`,
  ms: (value) => `${rounded.format(Number(value.toFixed(2)))} ms`,
  seconds: duration,
  time: (value) => (new Date(value).toJSON() as string | null)?.slice(0, 19).replace('T', ' ') ?? NO_VALUE,
};

export function format(value: number | null, unit: Unit = 'count'): string {
  return value === null ? NO_VALUE : FORMATS[unit](value);
}
