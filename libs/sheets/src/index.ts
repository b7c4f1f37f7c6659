import { FlowsieveError } from '@flowsieve/errors';
import Papa from 'papaparse';

const DELIMITERS = [',', ';', '\t', '|'];
/** How far down a title and notes may push the header. */
const MAX_HEADER_LINE = 50;
const PART_LINES = 4096;

export interface Columns {
  required: readonly string[];
  optional: readonly string[];
  /** The header must have at least one of these too. */
  oneOf?: readonly string[];
}

export interface Row {
  /** Trimmed. Empty where the file lacks the column. */
  cell: (column: string) => string;
  /** Throws an error that names the line. */
  refuse: (cause: string) => never;
}

interface Header {
  headerLine: number;
  delimiter: string;
  names: string[];
}

/** Takes a file as spreadsheets save it: any common separator and letter case, a title, and empty rows. */
export function* rowsOf(text: string, columns: Columns): Generator<Row> {
  if (text.includes('\0')) throw new FlowsieveError('bad-input', 'not UTF-8 text: save it as "CSV UTF-8"');
  const lines = text.split(/\r\n?|\n/);
  const { headerLine, delimiter, names } = findHeader(lines, columns);
  let nextLine = headerLine + 2;
  for (const { cells, broken } of parseInParts(lines, headerLine + 1, delimiter)) {
    const line = nextLine;
    const refuse = (cause: string): never => {
      throw new FlowsieveError('bad-input', `line ${line}: ${cause}`);
    };
    nextLine += cells.join('').split('\n').length;
    if (broken !== undefined) refuse(broken);
    const isHeaderAgain = cells.every((cell, column) => toColumn(cell) === names[column]);
    if (cells.some((cell) => cell.trim() !== '') && !isHeaderAgain && !cells[0].startsWith('#')) {
      yield { cell: (column) => cells[names.indexOf(column)]?.trim() ?? '', refuse };
    }
  }
}

/** So that a caller can pause between rows. A part grows while it ends inside a quoted cell. */
function* parseInParts(
  lines: string[],
  first: number,
  delimiter: string,
): Generator<{ cells: string[]; broken?: string }> {
  for (let count = PART_LINES; first < lines.length;) {
    const part = lines.slice(first, first + count).join('\n');
    const { data, errors } = Papa.parse<string[]>(part, { delimiter, newline: '\n' });
    if (first + count < lines.length && errors.some(({ code }) => code === 'MissingQuotes')) {
      count *= 2;
      continue;
    }
    const brokenRows = new Map(errors.map(({ row, message }) => [row, message]));
    for (const [index, cells] of data.entries()) yield { cells, broken: brokenRows.get(index) };
    first += count;
    count = PART_LINES;
  }
}

/** Reads a number up to 65,535, even as a spreadsheet formats it: `5,004` or `443.0`. */
export function parseShort(text: string): number | undefined {
  // It is whole and has at most five digits, so a separator before exactly three can only group thousands.
  const digits = text.replace(/^(\d\d?)[.,'\s](\d{3})\b/, '$1$2').replace(/[.,]00?$/, '');
  return /^\d+$/.test(digits) && Number(digits) <= 0xffff ? Number(digits) : undefined;
}

function toColumn(cell: string): string {
  return cell
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

function findHeader(lines: string[], { required, optional, oneOf }: Columns): Header {
  const missingFrom = (names: string[]): string[] => [
    ...required.filter((name) => !names.includes(name)),
    ...(oneOf && !oneOf.some((name) => names.includes(name)) ? [oneOf.join(' or ')] : []),
  ];
  let fewestMissing = missingFrom([]);
  for (const [headerLine, line] of lines.slice(0, MAX_HEADER_LINE).entries()) {
    for (const delimiter of DELIMITERS) {
      const names = Papa.parse<string[]>(line, { delimiter }).data.flat().map(toColumn);
      const missing = missingFrom(names);
      if (missing.length < fewestMissing.length) fewestMissing = missing;
      if (missing.length > 0) continue;
      const twice = [...required, ...optional, ...(oneOf ?? [])].find(
        (name) => names.indexOf(name) !== names.lastIndexOf(name),
      );
      if (twice) throw new FlowsieveError('bad-input', `line ${headerLine + 1}: there are two columns named ${twice}`);
      return { headerLine, delimiter, names };
    }
  }
  throw new FlowsieveError('bad-input', `no header line names the columns ${fewestMissing.join(', ')}`);
}
