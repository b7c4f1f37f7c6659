import fc from 'fast-check';
import { expect, it } from 'vitest';
import { parseLabels } from './labels-file.ts';

const services = new Set(['chat', 'video-streaming']);
const TABLE = [
  ['capture', 'protocol', 'client', 'client_port', 'server', 'server_port', 'service', 'application'],
  ['a/one.pcap', 'tcp', '192.168.0.2', '42846', '192.0.2.1', '443', 'chat', 'signal'],
  ['two.pcap', 'udp', '2001:db8::1', '5000', '2001:db8::2', '443', 'video-streaming', ''],
];
const CLEAN = TABLE.map((row) => row.join(',')).join('\n');

it('reads the same labels however a spreadsheet saves them', () => {
  const style = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t', '|'),
    newline: fc.constantFrom('\n', '\r\n', '\r', '\n\n'),
    title: fc.constantFrom('', 'Our labels, January\n', 'sep=;\n'),
    cell: fc.constantFrom('x', '"x"', ' x '),
    order: fc.shuffledSubarray([...TABLE[0].keys()], { minLength: TABLE[0].length }),
    upperCase: fc.boolean(),
  });
  fc.assert(
    fc.property(style, ({ delimiter, newline, title, cell, order, upperCase }) => {
      const write = (text: string) =>
        cell.replace('x', upperCase && !text.endsWith('.pcap') ? text.toUpperCase() : text);
      const lines = [...TABLE, order.map(() => '')].map((row) =>
        order.map((column) => write(row[column])).join(delimiter),
      );
      expect(parseLabels(title + lines.join(newline), services)).toEqual(parseLabels(CLEAN, services));
    }),
  );
});

it.each([
  ['a/one.pcap', 'a\\one.pcap'],
  ['42846', '"42,846"'],
  ['42846', '42846.0'],
  ['tcp', '6'],
  ['2001:db8::1', '2001:DB8:0:0:0:0:0:1'],
  ['video-streaming', 'Video Streaming'],
  ['192.168.0.2,42846,192.0.2.1,443', '192.0.2.1,443,192.168.0.2,42846'],
])('reads %s written as %s', (clean, typed) => {
  expect(parseLabels(CLEAN.replace(clean, typed), services)).toEqual(parseLabels(CLEAN, services));
});

it.each([
  [CLEAN.replace('chat', 'chta'), 'line 2: the catalog has no service "chta"'],
  [CLEAN.replace('tcp', 'tpc'), 'line 2: protocol "tpc" is not'],
  [CLEAN.replace('5000', '70000'), 'line 3: client_port "70000" is not a port'],
  [CLEAN.replace('192.0.2.1', '192.0.2'), 'line 2: server "192.0.2" is not an IP address'],
  [CLEAN.replace('server_port', 'port'), 'no header line names the columns server_port'],
  [CLEAN.replace('two.pcap', '"two.pcap'), 'line 3: Quoted field unterminated'],
  [
    `${CLEAN}\n${TABLE[1].join(',').replace('signal', 'viber')}`,
    'line 4: an earlier line labels this flow chat/signal',
  ],
  [TABLE[0].join(','), 'no labels'],
])('names the line and the cause %#', (text, message) => {
  expect(() => parseLabels(text, services)).toThrow(message);
});
