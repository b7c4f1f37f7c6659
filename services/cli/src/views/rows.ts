import { CSV, textTable } from '@flowsieve/export';

export type RowFormat = 'table' | 'csv' | 'json';
type Value = string | number | null;

export interface Column<Row> {
  /** As CSV and JSON have it. A table has it in capitals. */
  name: string;
  isText?: boolean;
  /** Null for what is unknown. */
  value(row: Row): Value;
}

export function asRecords<Row>(rows: readonly Row[], columns: readonly Column<Row>[]): Record<string, Value>[] {
  return rows.map((row) => Object.fromEntries(columns.map((column) => [column.name, column.value(row)])));
}

export function formatRows<Row>(rows: readonly Row[], columns: readonly Column<Row>[], format: RowFormat): string {
  if (format === 'json') return `${JSON.stringify(asRecords(rows, columns), null, 2)}\n`;
  const names = columns.map(({ name }) => name);
  const lines = rows.map((row) => columns.map((column) => column.value(row)));
  if (format === 'csv') return [names, ...lines].map((cells) => `${cells.map(csvCell).join()}\n`).join('');
  if (rows.length === 0) return '';
  return textTable(
    [
      names.map((name) => name.replaceAll('_', ' ').toUpperCase()),
      ...lines.map((cells) => cells.map((cell) => cell ?? '-')),
    ],
    columns.map(({ isText }) => (isText ? 'l' : 'r')).join(''),
  );
}

function csvCell(value: Value): string | number {
  return typeof value === 'string' ? CSV.escape(value) : (value ?? '');
}
