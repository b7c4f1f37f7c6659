import stringWidth from 'string-width';

/** Columns for a terminal. `align` has an `l` or an `r` for each, and columns past its end are right-aligned. */
export function textTable(rows: readonly (readonly (string | number)[])[], align: string): string {
  const cells = rows.map((row) => row.map(String).map((text) => ({ text, width: stringWidth(text) })));
  const widths: number[] = [];
  for (const row of cells) row.forEach(({ width }, column) => (widths[column] = Math.max(widths[column] ?? 0, width)));
  const lines = cells.map((row) =>
    row.map(({ text, width }, column) => {
      const padding = ' '.repeat(widths[column] - width);
      return align[column] === 'l' ? text + padding : padding + text;
    }),
  );
  return lines.map((line) => `${line.join('  ').trimEnd()}\n`).join('');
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
