import { setImmediate as nextTurn } from 'node:timers/promises';
import { FlowsieveError, parseFile } from '@flowsieve/errors';
import { parsePrefix } from '@flowsieve/packets';
import { SUBSCRIBER_NAME } from '@flowsieve/reports';
import { parseShort, type Row, rowsOf } from '@flowsieve/sheets';
import { AddressMap, ALL_PORTS, type PortRange } from './address-map.ts';
import { sessionName } from './circuit-plans.ts';

/** About a million rows. */
const MAX_FILE_BYTES = 64 << 20;
/** A reload takes seconds, and packets must be read meanwhile. */
const ROWS_PER_TURN = 200;
const SHORTEST_PREFIX_ROW = 'a,::\n';
const MAX_VLAN = 4094;
const COLUMNS = {
  required: ['subscriber'],
  oneOf: ['prefix', 'vlan', 'pppoe'],
  optional: ['ports', 'inner_vlan'],
};

/** Subscribers' names by circuit and by address. */
export interface Mapping {
  rows: number;
  circuits: Map<string, string>;
  addresses: AddressMap;
}

export async function readMapping(path: string): Promise<Mapping> {
  return parseFile(path, MAX_FILE_BYTES, (bytes) => parseMapping(new TextDecoder().decode(bytes)));
}

export async function parseMapping(text: string): Promise<Mapping> {
  const mostRows = Math.ceil(text.length / SHORTEST_PREFIX_ROW.length);
  const mapping = { rows: 0, circuits: new Map<string, string>(), addresses: new AddressMap(mostRows) };
  for (const row of rowsOf(text, COLUMNS)) {
    addRow(row, mapping);
    if (++mapping.rows % ROWS_PER_TURN === 0) await nextTurn();
  }
  if (mapping.rows === 0) throw new FlowsieveError('bad-input', 'there are no subscribers below the header');
  return mapping;
}

function addRow(row: Row, { circuits, addresses }: Mapping): void {
  const { cell, refuse } = row;
  const name = cell('subscriber') || refuse('subscriber is empty');
  if (name.includes('\uFFFD')) refuse('not UTF-8 text: save it as "CSV UTF-8"');
  if (!SUBSCRIBER_NAME.test(name)) refuse("a subscriber's name has at most 128 characters, all printable");
  if (parsePrefix(name)) refuse(`the name ${name} is an address, and names go through Kafka in the clear`);
  const circuit = circuitOf(row);
  if (cell('prefix') === '' && cell('ports') !== '') refuse('ports need a prefix');
  if (cell('prefix') === '' && !circuit) refuse('it has no prefix, vlan or pppoe');
  if (circuit) {
    const earlier = circuits.get(circuit) ?? name;
    if (earlier !== name) refuse(`an earlier line gives ${circuit} to ${earlier}`);
    circuits.set(circuit, name);
  }
  if (cell('prefix') !== '') {
    const prefix = parsePrefix(cell('prefix')) ?? refuse(`prefix "${cell('prefix')}" is not an address or a prefix`);
    const rival = addresses.add(prefix, portsOf(row), name);
    if (rival !== undefined) refuse(`an earlier line gives ${cell('prefix')}, or some of its ports, to ${rival}`);
  }
}

/** Stacked tags have a column each, because a spreadsheet would turn `10.200` into `10.2`. */
function circuitOf({ cell, refuse }: Row): string | undefined {
  const [outer, inner, session] = (['vlan', 'inner_vlan', 'pppoe'] as const).map((column) => {
    if (cell(column) === '') return undefined;
    const most = column === 'pppoe' ? 0xffff : MAX_VLAN;
    // Not as a number with its thousands grouped: `1.200` may as well mean two tags.
    const number = column !== 'pppoe' && /\.\d{3}/.test(cell(column)) ? undefined : parseShort(cell(column));
    const hint = column === 'vlan' ? '; a second tag goes in the column inner_vlan' : '';
    return number && number <= most
      ? number
      : refuse(`${column} "${cell(column)}" is not a number from 1 to ${most}${hint}`);
  });
  if (inner && !outer) refuse('inner_vlan needs a vlan');
  const vlan = outer ? `vlan:${outer}${inner ? `.${inner}` : ''}` : undefined;
  return session ? sessionName(vlan, `pppoe:${session}`) : vlan;
}

function portsOf({ cell, refuse }: Row): PortRange {
  if (cell('ports') === '') return ALL_PORTS;
  const ends = cell('ports')
    .split(/\s*[-–:]\s*/)
    .map(parseShort);
  const [first, last] = [ends[0], ends.at(-1)];
  return ends.length <= 2 && first !== undefined && last !== undefined && first <= last
    ? { first, last }
    : refuse(`ports "${cell('ports')}" is not a range like 1024-2047`);
}
