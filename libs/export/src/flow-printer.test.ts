import type { LabelledFlow } from '@flowsieve/models';
import { csvParse } from 'd3-dsv';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { createFlowPrinter, type FlowFormat } from './flow-printer.ts';
import { formatTime } from './time.ts';

function printed(format: FlowFormat, serverName: string | null) {
  const report = {
    protocol: 6,
    client: '10.0.0.1',
    clientPort: 1,
    server: '10.0.0.2',
    serverPort: 2,
    start: 0,
    end: 1,
  };
  const counts = { packetsUp: 1, packetsDown: 2, bytesUp: 30, bytesDown: 40, subscriber: null };
  const label = { service: null, application: null, confidence: null, basis: null, applicationBasis: null };
  const printer = createFlowPrinter(format);
  return (
    printer.add('a,b.pcap', [{ report: { ...report, ...counts, serverName }, ...label } as LabelledFlow]) +
    printer.finish()
  );
}

it('writes the same cells as CSV and as JSON', () => {
  const row = JSON.parse(printed('ndjson', null)) as Record<string, string | number | null>;
  expect(row).toMatchObject({ capture: 'a,b.pcap', protocol: 'tcp', packets: 3, bytes: 70, service: null, dscp: null });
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
        expect(row.server_name).not.toMatch(/(^|;)[ "]*[=+@-]/);
      },
    ),
  );
});

it('writes a header for a capture with no flows', () => {
  expect(createFlowPrinter('csv').finish()).toMatch(/^capture,protocol,.*\n$/);
});

it('writes times as Date does, with microseconds', () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 4e12 }), fc.integer({ min: 100, max: 999 }), (milliseconds, rest) => {
      expect(formatTime(milliseconds * 1000 + rest)).toBe(
        new Date(milliseconds).toISOString().replace('Z', `${rest}Z`),
      );
    }),
  );
});
