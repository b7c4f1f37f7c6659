import { csvParse } from 'd3-dsv';
import { expect, it } from 'vitest';
import { classify, output, SAMPLE } from './cli.ts';

it('adds quality to the rows, and changes nothing else', () => {
  const rows = classify([SAMPLE, '--quality']);
  expect(rows).toMatchObject(classify([SAMPLE]));
  const call = { service: 'calls', quality: 'good', poor_side: null, jitter_down_ms: expect.any(Number) as number };
  expect(rows).toContainEqual(expect.objectContaining(call));
  const asText = (row: object) =>
    Object.fromEntries(Object.entries(row).map(([key, cell]) => [key, String(cell ?? '')]));
  expect([...csvParse(output(['classify', SAMPLE, '--quality', '--format', 'csv']))]).toEqual(rows.map(asText));
});

it("holds each service's means against its needs", () => {
  expect(output(['classify', SAMPLE, '--quality'])).toMatch(/^calls +1 +0 +0 .* [\d.]+ \(30\) +0\.0 \(1\)$/m);
});
