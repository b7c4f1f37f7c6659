import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readDscp, writeDscp } from './dscp-field.ts';

const dscps = fc.integer({ min: 0, max: 63 });
const headers = (version: number) =>
  fc.uint8Array({ minLength: 20, maxLength: 20 }).map((bytes) => {
    bytes[0] = (version << 4) | (bytes[0] & 0x0f);
    return Buffer.from(bytes);
  });

function marked(header: Buffer, dscp: number) {
  const view = new DataView(Uint8Array.from(header).buffer);
  writeDscp(view, 0, dscp);
  expect(readDscp(view, 0)).toBe(dscp);
  return Buffer.from(view.buffer);
}

function onesComplementSum(header: Buffer) {
  let sum = 0;
  for (let at = 0; at < header.length; at += 2) sum += header.readUInt16BE(at);
  return sum % 0xffff;
}

test('IPv4 keeps ECN, every other field and the sum of its header', () => {
  fc.assert(
    fc.property(headers(4), dscps, (header, dscp) => {
      const after = marked(header, dscp);
      expect(onesComplementSum(after)).toBe(onesComplementSum(header));
      header[1] = (dscp << 2) | (header[1] & 3);
      expect(after.fill(0, 10, 12)).toEqual(header.fill(0, 10, 12));
    }),
  );
});

test('IPv6 keeps ECN, the flow label and every other field', () => {
  fc.assert(
    fc.property(headers(6), dscps, (header, dscp) => {
      const after = marked(header, dscp);
      header.writeInt32BE((header.readInt32BE() & 0xf03fffff) | (dscp << 22));
      expect(after).toEqual(header);
    }),
  );
});
