import type { LabelledFlow } from '@flowsieve/models';
import { csvParse } from 'd3-dsv';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createFlowPrinter, type FlowFormat } from './flow-printer.ts';

function printed(format: FlowFormat, serverName: string | null, start = 0, bytesUp = 30) {
  const report = {
    protocol: 6,
    client: [0, 0, 0xffff, 0x0a000001],
    clientPort: 1,
    server: [0x20010db8, 0, 0, 2],
    serverPort: 2,
    start,
    end: 1,
  };
  const counts = { packetsUp: 1, packetsDown: 2, bytesUp, bytesDown: 40, subscriber: null };
  const label = { service: null, application: null, confidence: null, basis: null, applicationBasis: null };
  const printer = createFlowPrinter(format);
  const flow = { report: { ...report, ...counts, serverName }, ...label } as unknown as LabelledFlow;
  return printer.add('ä,b.pcap', [flow]).toString();
}

it('writes the same cells as CSV and as JSON', () => {
  const row = JSON.parse(printed('ndjson', null)) as Record<string, string | number | null>;
  expect(row).toMatchObject({
    capture: 'ä,b.pcap',
    protocol: 'tcp',
    client: '10.0.0.1',
    client_port: 1,
    server: '2001:db8::2',
    server_port: 2,
    packets: 3,
    bytes: 70,
    bytes_down: 40,
    service: null,
    dscp: null,
  });
  expect(csvParse(printed('csv', null))[0]).toEqual(
    Object.fromEntries(Object.entries(row).map(([key, cell]) => [key, String(cell ?? '')])),
  );
});

it('keeps any name as one cell of text', () => {
  fc.assert(
    fc.property(
      fc.string({ unit: fc.constantFrom('a', '=', '+', '-', '@', '"', ',', ';', ' '), minLength: 1 }),
      (name) => {
        expect(JSON.parse(printed('ndjson', name))).toMatchObject({ server_name: name });
        const [row] = csvParse(printed('csv', name));
        expect(row.server_name.replaceAll("'", '')).toBe(name);
        expect(row.server_name).not.toMatch(/(^|;)[ "]*[=+@-]./);
      },
    ),
  );
});

it('writes a header for a capture with no flows', () => {
  expect(createFlowPrinter('csv').finish().toString()).toMatch(/^capture,protocol,.*\n$/);
});

it('writes times and counts as JavaScript does', () => {
  const count = fc.oneof(
    fc.nat(),
    fc.integer({ min: 0, max: 1e15 }),
    fc.nat(15).map((power) => 10 ** power),
  );
  fc.assert(
    fc.property(
      fc.integer({ min: 0, max: 4e12 }),
      fc.integer({ min: 100, max: 999 }),
      count,
      (milliseconds, rest, bytes) => {
        expect(JSON.parse(printed('ndjson', null, milliseconds * 1000 + rest, bytes))).toMatchObject({
          start: new Date(milliseconds).toISOString().replace('Z', `${rest}Z`),
          bytes_up: bytes,
        });
      },
    ),
  );
});
