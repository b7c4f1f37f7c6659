import Table from 'cli-table3';

const NO_BORDERS = Object.fromEntries(
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid'
    .split(' ')
    .map((part) => [part, '']),
);

/** Columns for a terminal. `align` has an `l` or an `r` for each, and columns past its end are right-aligned. */
export function textTable(rows: readonly (readonly (string | number)[])[], align: string): string {
  const table = new Table({
    chars: { ...NO_BORDERS, middle: '  ' },
    style: { 'padding-left': 0, 'padding-right': 0, head: [], border: [] },
    colAligns: rows[0].map((_, column) => (align[column] === 'l' ? 'left' : 'right')),
  });
  table.push(...rows.map((row) => [...row]));
  return `${table.toString().replace(/ +$/gm, '')}\n`;
}

/** A fraction as a percentage, or a dash where there was nothing to divide by. */
export function percent(fraction: number | null, digits: number = 1): string {
  return fraction === null || Number.isNaN(fraction) ? '-' : `${(100 * fraction).toFixed(digits)}%`;
}

const BYTE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB'];

export function byteSize(bytes: number): string {
  const unit = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** unit).toFixed(unit === 0 ? 0 : 1)} ${BYTE_UNITS[unit]}`;
}
