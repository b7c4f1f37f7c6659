import fc from 'fast-check';
import ipaddr from 'ipaddr.js';
import { expect, it } from 'vitest';
import { addressAt, formatAddress, parsePrefix } from './address.ts';
import { PrefixTable } from './prefix-table.ts';

const wordsOf = (address: string) => parsePrefix(address)?.words ?? expect.unreachable();

it('writes addresses as ipaddr.js does', () => {
  const groups = fc.array(fc.oneof(fc.constant(0), fc.nat(0xfffe)), { minLength: 8, maxLength: 8 });
  const address = fc.oneof(
    fc.ipV4(),
    groups.map((parts) => new ipaddr.IPv6(parts).toRFC5952String()),
  );
  fc.assert(
    fc.property(address, (text) => formatAddress(addressAt(wordsOf(text), 0)) === text),
    { numRuns: 2000 },
  );
});

it.each(['10.1', '010.0.0.1', '10.0.0.0/33', '::/129', 'example.com', '10.0.0.0/', ''])('refuses "%s"', (text) => {
  expect(parsePrefix(text)).toBeUndefined();
});

it('finds the longest prefix that ipaddr.js says matches', () => {
  const address = fc
    .tuple(fc.constantFrom(10, 11, 200), fc.nat(3), fc.nat(3), fc.nat(255))
    .map((parts) => parts.join('.'));
  fc.assert(
    fc.property(fc.array(fc.tuple(address, fc.nat(32))), address, (prefixes, wanted) => {
      const table = new PrefixTable(prefixes.map(([start, bits]) => [`${start}/${bits}`, bits]));
      const matching = prefixes.filter(([start, bits]) =>
        ipaddr.IPv4.parse(wanted).match(ipaddr.IPv4.parse(start), bits),
      );
      expect(table.find(wordsOf(wanted), 0) ?? -1).toBe(Math.max(-1, ...matching.map(([, bits]) => bits)));
    }),
  );
});

it('keeps the two IP versions apart', () => {
  const table = new PrefixTable([
    ['0.0.0.0/0', 4],
    ['2000::/3', 6],
  ]);
  expect(['9.9.9.9', '2001:db8::1', 'fe80::1'].map((text) => table.find(wordsOf(text), 0))).toEqual([4, 6, undefined]);
});
