import type { LabelledFlow } from '@flowsieve/models';
import { csvFormatValue } from 'd3-dsv';
import { type Column, FLOW_COLUMNS } from './flow-columns.ts';
import { QUALITY_COLUMNS, qualityCells } from './quality-columns.ts';
import { TextBuffer } from './text-buffer.ts';

/** For all cells but texts. Ids have at most 63 characters. */
const MAX_FIXED_ROW_BYTES = 2048;
const QUOTE = 0x22;
/** Nearly every name, and no dialect would escape it. */
const PLAIN_TEXT = /^\w[\w.-]*$/;

interface Dialect {
  header(columns: string[]): string;
  /** What stands before each cell, and after the last. */
  separators(columns: string[]): string[];
  /** Around addresses, times and ids, which need no escaping. */
  hasQuotes: boolean;
  unknown: string;
  escape: (text: string) => string;
}

export const NDJSON: Dialect = {
  header: () => '',
  separators: (columns) => [...columns.map((name, index) => `${index === 0 ? '{' : ','}"${name}":`), '}\n'],
  hasQuotes: true,
  unknown: 'null',
  escape: JSON.stringify,
};

export const CSV: Dialect = {
  header: (columns) => `${columns.join(',')}\n`,
  separators: (columns) => [...columns.map((_, index) => (index === 0 ? '' : ',')), '\n'],
  hasQuotes: false,
  unknown: '',
  // The apostrophe keeps a spreadsheet from seeing a formula, also one that splits cells at semicolons.
  escape: (text) => csvFormatValue(text.replace(/(^|;)(?=[\s"]*[=+@-][^])/g, "$1'")),
};

/** One row for each flow. */
export class RowPrinter {
  private readonly dialect: Dialect;
  private readonly separators: string[];
  private readonly withQuality: boolean;
  private readonly text = new TextBuffer();

  constructor(dialect: Dialect, withQuality: boolean) {
    const columns = ['capture', ...FLOW_COLUMNS.map(({ name }) => name), ...(withQuality ? QUALITY_COLUMNS : [])];
    const header = dialect.header(columns);
    this.dialect = dialect;
    this.separators = dialect.separators(columns);
    this.withQuality = withQuality;
    this.text.reserve(header.length);
    this.text.latin1(header);
  }

  add(capture: string, flows: readonly LabelledFlow[]): Buffer {
    // A path is the only cell that may hold more than ASCII.
    const captureCell = Buffer.from(this.dialect.escape(capture)).toString('latin1');
    for (const flow of flows) this.writeRow(captureCell, flow);
    return this.text.take();
  }

  finish(): Buffer {
    return this.text.take();
  }

  private writeRow(capture: string, flow: LabelledFlow): void {
    const { text, separators } = this;
    text.reserve(MAX_FIXED_ROW_BYTES + capture.length);
    text.latin1(separators[0]);
    text.latin1(capture);
    let next = 1;
    for (const column of FLOW_COLUMNS) {
      text.latin1(separators[next++]);
      this.writeCell(column, flow);
    }
    for (const cell of this.withQuality ? qualityCells(flow) : []) {
      text.latin1(separators[next++]);
      this.writeString(cell === null ? null : String(cell), typeof cell === 'number' ? 'number' : 'word');
    }
    text.latin1(separators[next]);
  }

  private writeCell(column: Column, flow: LabelledFlow): void {
    const { text } = this;
    switch (column.kind) {
      case 'integer':
        text.integer(column.cell(flow));
        break;
      case 'time':
      case 'address':
        this.quote();
        if (column.kind === 'address') text.address(column.cell(flow));
        else text.time(column.cell(flow));
        this.quote();
        break;
      default:
        this.writeString(column.cell(flow), column.kind);
    }
  }

  private writeString(cell: string | null, kind: 'word' | 'text' | 'number'): void {
    const { text, dialect } = this;
    let written = cell ?? dialect.unknown;
    let isQuoted = cell !== null && kind !== 'number';
    if (cell !== null && kind === 'text') {
      isQuoted = PLAIN_TEXT.test(cell);
      if (!isQuoted) written = dialect.escape(cell);
      text.reserve(MAX_FIXED_ROW_BYTES + written.length);
    }
    if (isQuoted) this.quote();
    text.latin1(written);
    if (isQuoted) this.quote();
  }

  private quote(): void {
    if (this.dialect.hasQuotes) this.text.byte(QUOTE);
  }
}
