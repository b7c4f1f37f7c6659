import { ID_PATTERN } from '@flowsieve/catalog';
import { FlowsieveError, parseFile } from '@flowsieve/errors';
import { addressAt, formatAddress, IpProtocol, parsePrefix, protocolName } from '@flowsieve/packets';
import { parseShort, type Row, rowsOf } from '@flowsieve/sheets';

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
const COLUMNS = {
  required: ['capture', 'protocol', 'client', 'client_port', 'server', 'server_port', 'service'],
  optional: ['application'],
};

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

export function parseLabels(text: string, services: ReadonlySet<string>): LabelRow[] {
  const rows = new Map<string, LabelRow>();
  for (const written of rowsOf(text, COLUMNS)) {
    const row = toRow(written, services);
    const key = `${row.capture} ${row.flow}`;
    const earlier = rows.get(key) ?? row;
    if (earlier.service !== row.service || earlier.application !== row.application) {
      written.refuse(`an earlier line labels this flow ${labelKey(earlier)}`);
    }
    rows.set(key, row);
  }
  if (rows.size === 0) throw new FlowsieveError('bad-input', 'there are no labels below the header');
  return [...rows.values()];
}

function toRow({ cell, refuse }: Row, services: ReadonlySet<string>): LabelRow {
  const required = (name: string): string => cell(name) || refuse(`${name} is empty`);
  const address = (name: string): string => {
    const prefix = parsePrefix(required(name).replace(/^\[(.*)\]$/, '$1'));
    return prefix?.bits === 128
      ? formatAddress(addressAt(prefix.words, 0))
      : refuse(`${name} "${cell(name)}" is not an IP address`);
  };
  const port = (name: string): number => parseShort(required(name)) ?? refuse(`${name} "${cell(name)}" is not a port`);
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

export function labelKey({ service, application }: Label): string {
  return `${service}/${application ?? ''}`;
}
