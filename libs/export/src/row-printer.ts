import type { LabelledFlow } from '@flowsieve/models';
import { type Address, protocolName } from '@flowsieve/packets';
import { csvFormatValue } from 'd3-dsv';
import { QUALITY_COLUMNS, qualityCells } from './quality-columns.ts';
import { TextBuffer } from './text-buffer.ts';

/** In the order in which `writeRow` writes them. */
const COLUMNS = [
  'capture',
  'protocol',
  'client',
  'client_port',
  'server',
  'server_port',
  'start',
  'end',
  'packets',
  'bytes',
  'server_name',
  'class',
  'service',
  'application',
  'confidence',
  'basis',
  'dscp',
  'application_basis',
  'bytes_up',
  'bytes_down',
  'subscriber',
];

/** For all cells but the capture's name and the server's. Ids have at most 63 characters. */
const MAX_FIXED_ROW_BYTES = 2048;

interface Dialect {
  header(columns: string[]): string;
  /** What stands before each cell, and after the last. */
  separators(columns: string[]): string[];
  /** Around addresses, times and ids, which need no escaping. */
  quote: string;
  unknown: string;
  escape: (text: string) => string;
}

export const NDJSON: Dialect = {
  header: () => '',
  separators: (columns) => [...columns.map((name, index) => `${index === 0 ? '{' : ','}"${name}":`), '}\n'],
  quote: '"',
  unknown: 'null',
  escape: JSON.stringify,
};

export const CSV: Dialect = {
  header: (columns) => `${columns.join(',')}\n`,
  separators: (columns) => [...columns.map((_, index) => (index === 0 ? '' : ',')), '\n'],
  quote: '',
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
  private column = 0;

  constructor(dialect: Dialect, withQuality: boolean) {
    const columns = withQuality ? [...COLUMNS, ...QUALITY_COLUMNS] : COLUMNS;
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
    flows.forEach((flow) => {
      this.writeRow(captureCell, flow);
    });
    return this.text.take();
  }

  finish(): Buffer {
    return this.text.take();
  }

  private writeRow(capture: string, flow: LabelledFlow): void {
    const { report, service, application, confidence } = flow;
    const serverName = report.serverName === null ? null : this.dialect.escape(report.serverName);
    this.text.reserve(MAX_FIXED_ROW_BYTES + capture.length + (serverName?.length ?? 0));
    this.column = 0;
    this.literal(capture);
    this.id(protocolName(report.protocol));
    this.address(report.client);
    this.integer(report.clientPort);
    this.address(report.server);
    this.integer(report.serverPort);
    this.time(report.start);
    this.time(report.end);
    this.integer(report.packetsUp + report.packetsDown);
    this.integer(report.bytesUp + report.bytesDown);
    this.literal(serverName);
    this.id(service?.class ?? null);
    this.id(service?.id ?? null);
    this.id(application);
    this.literal(confidence === null ? null : String(Math.round(confidence * 1000) / 1000));
    this.id(flow.basis);
    this.literal(service && String(service.dscp));
    this.id(flow.applicationBasis);
    this.integer(report.bytesUp);
    this.integer(report.bytesDown);
    this.id(report.subscriber);
    if (this.withQuality) this.writeQuality(flow);
    this.separate();
  }

  private writeQuality(flow: LabelledFlow): void {
    for (const cell of qualityCells(flow)) {
      if (typeof cell === 'number') this.literal(String(cell));
      else this.id(cell);
    }
  }

  private separate(): void {
    this.text.latin1(this.separators[this.column++]);
  }

  private literal(cell: string | null): void {
    this.separate();
    this.text.latin1(cell ?? this.dialect.unknown);
  }

  private integer(value: number): void {
    this.separate();
    this.text.integer(value);
  }

  private id(id: string | null): void {
    this.literal(id && this.dialect.quote);
    if (id === null) return;
    this.text.latin1(id);
    this.text.latin1(this.dialect.quote);
  }

  private address(address: Address): void {
    this.literal(this.dialect.quote);
    this.text.address(address);
    this.text.latin1(this.dialect.quote);
  }

  private time(microseconds: number): void {
    this.literal(this.dialect.quote);
    this.text.time(microseconds);
    this.text.latin1(this.dialect.quote);
  }
}
