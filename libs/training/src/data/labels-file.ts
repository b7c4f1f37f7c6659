import { ID_PATTERN } from '@flowsieve/catalog';
import { FlowsieveError, parseFile } from '@flowsieve/errors';
import { addressAt, formatAddress, IpProtocol, parsePrefix, protocolName } from '@flowsieve/packets';
import Papa from 'papaparse';

export interface Label {
  service: string;
  application: string | null;
}

export interface LabelRow extends Label {
  /** Relative to the labels file, with forward slashes. */
  capture: string;
  /** From `flowKey`. */
  flow: string;
}

/** About two million rows. */
const MAX_FILE_BYTES = 256 << 20;
const REQUIRED_COLUMNS = ['capture', 'protocol', 'client', 'client_port', 'server', 'server_port', 'service'] as const;
const DELIMITERS = [',', ';', '\t', '|'];
/** How far down a title and notes may push the header. */
const MAX_HEADER_LINE = 50;

/** The same for both orders of the two ends. */
export function flowKey(
  protocol: string,
  client: string,
  clientPort: number,
  server: string,
  serverPort: number,
): string {
  return `${protocol} ${[`${client} ${clientPort}`, `${server} ${serverPort}`].sort().join(' ')}`;
}

/** Turns "Video Streaming" into `video-streaming`. */
export function toId(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/[\s_]+/g, '-');
}

export function readLabels(path: string, services: ReadonlySet<string>): Promise<LabelRow[]> {
  return parseFile(path, MAX_FILE_BYTES, (bytes) => parseLabels(new TextDecoder().decode(bytes), services));
}

/** Takes the file as spreadsheets save it: any common separator and letter case, a title, and empty rows. */
export function parseLabels(text: string, services: ReadonlySet<string>): LabelRow[] {
  if (text.includes('\0')) throw new FlowsieveError('bad-input', 'not UTF-8 text: save it as "CSV UTF-8"');
  const lines = text.split(/\r\n?|\n/);
  const { headerLine, delimiter, columns } = findHeader(lines);
  const { data, errors } = Papa.parse<string[]>(lines.slice(headerLine + 1).join('\n'), { delimiter, newline: '\n' });
  const brokenRows = new Map(errors.map(({ row, message }) => [row, message]));
  const rows = new Map<string, LabelRow>();
  let line = headerLine + 2;
  for (const [index, cells] of data.entries()) {
    const refuse = (cause: string): never => {
      throw new FlowsieveError('bad-input', `line ${line}: ${cause}`);
    };
    const broken = brokenRows.get(index);
    if (broken !== undefined) refuse(broken);
    const isHeaderAgain = cells.every((cell, column) => toColumn(cell) === columns[column]);
    if (cells.some((cell) => cell.trim() !== '') && !isHeaderAgain && !cells[0].startsWith('#')) {
      const row = toRow((name) => cells[columns.indexOf(name)]?.trim() ?? '', services, refuse);
      const key = `${row.capture} ${row.flow}`;
      const earlier = rows.get(key) ?? row;
      if (earlier.service !== row.service || earlier.application !== row.application) {
        refuse(`an earlier line labels this flow ${earlier.service}/${earlier.application ?? ''}`);
      }
      rows.set(key, row);
    }
    line += cells.join('').split('\n').length;
  }
  if (rows.size === 0) throw new FlowsieveError('bad-input', 'there are no labels below the header');
  return [...rows.values()];
}

function toColumn(cell: string): string {
  return toId(cell).replaceAll('-', '_');
}

function findHeader(lines: string[]): { headerLine: number; delimiter: string; columns: string[] } {
  let fewestMissing: readonly string[] = REQUIRED_COLUMNS;
  for (const [headerLine, line] of lines.slice(0, MAX_HEADER_LINE).entries()) {
    for (const delimiter of DELIMITERS) {
      const columns = Papa.parse<string[]>(line, { delimiter }).data.flat().map(toColumn);
      const missing = REQUIRED_COLUMNS.filter((name) => !columns.includes(name));
      if (missing.length < fewestMissing.length) fewestMissing = missing;
      if (missing.length > 0) continue;
      const twice = [...REQUIRED_COLUMNS, 'application'].find(
        (name) => columns.indexOf(name) !== columns.lastIndexOf(name),
      );
      if (twice) throw new FlowsieveError('bad-input', `line ${headerLine + 1}: there are two columns named ${twice}`);
      return { headerLine, delimiter, columns };
    }
  }
  throw new FlowsieveError('bad-input', `no header line names the columns ${fewestMissing.join(', ')}`);
}

function toRow(
  cell: (name: string) => string,
  services: ReadonlySet<string>,
  refuse: (cause: string) => never,
): LabelRow {
  const required = (name: string): string => cell(name) || refuse(`${name} is empty`);
  const address = (name: string): string => {
    const prefix = parsePrefix(required(name).replace(/^\[(.*)\]$/, '$1'));
    return prefix?.bits === 128
      ? formatAddress(addressAt(prefix.words, 0))
      : refuse(`${name} "${cell(name)}" is not an IP address`);
  };
  const port = (name: string): number => {
    // A port is whole and has at most five digits, so a separator before exactly three can only group thousands.
    const digits = required(name)
      .replace(/^(\d\d?)[.,'\s](\d{3})\b/, '$1$2')
      .replace(/[.,]00?$/, '');
    return /^\d+$/.test(digits) && Number(digits) <= 0xffff
      ? Number(digits)
      : refuse(`${name} "${cell(name)}" is not a port`);
  };
  const capture = required('capture').replaceAll('\\', '/').replace(/^\.\//, '');
  const written = required('protocol').toLowerCase();
  const isKnown = Object.hasOwn(IpProtocol, written) || /^\d{1,3}$/.test(written);
  if (!isKnown) refuse(`protocol "${cell('protocol')}" is not tcp, udp or another IP protocol`);
  const protocol = /^\d/.test(written) ? protocolName(Number(written)) : written;
  const service = toId(required('service'));
  if (!services.has(service)) refuse(`the catalog has no service "${cell('service')}"`);
  const application = toId(cell('application')).replace(/^(-|n\/?a|null|none|unknown)$/, '') || null;
  if (application !== null && !ID_PATTERN.test(application)) {
    refuse(`application "${cell('application')}" is not an id: use up to 63 letters, digits and hyphens`);
  }
  const flow = flowKey(protocol, address('client'), port('client_port'), address('server'), port('server_port'));
  return { capture, flow, service, application };
}
