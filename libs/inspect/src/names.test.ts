import { bytes, u32, zeros } from '@flowsieve/packets/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { DnsResponse } from './dns.ts';
import { findGoogleQuicName } from './google-quic.ts';
import { findHttpHost } from './http.ts';
import { INCOMPLETE, NO_NAME } from './name-search.ts';
import { clientInitialKeys, QUIC_VERSIONS } from './quic-keys.ts';
import { QuicHello } from './quic.ts';
import { MAX_HELLO_BYTES, Reassembly } from './reassembly.ts';
import { clientHello, cryptoFrame, dnsResponse, pieces, quicInitial, tlsRecords } from './testing.ts';
import { TextCache } from './text-cache.ts';
import { findNameInRecords } from './tls.ts';

const inTls = (data: Buffer) => findNameInRecords(data, 0, data.length);
const inHttp = (text: string) => findHttpHost(bytes(text), 0, text.length);
const inGoogleQuic = (data: Buffer) => findGoogleQuicName(data, 0, data.length);
const littleEndian = (value: number) => u32(value).reverse();
const googleHello = bytes(
  [0x0d],
  zeros(8),
  'Q035',
  zeros(17),
  'CHLO',
  littleEndian(2),
  'PAD\0',
  littleEndian(3),
  'SNI\0',
  littleEndian(12),
  '---a.example',
);

it('finds a name over any records, and never a part of one', () => {
  fc.assert(
    fc.property(
      fc.domain(),
      fc.nat(3000),
      fc.integer({ min: 1, max: 4000 }),
      fc.nat(),
      (name, padding, recordBytes, cut) => {
        const stream = tlsRecords(clientHello(name, padding), recordBytes);
        expect(inTls(stream)).toBe(name);
        expect(inTls(stream.subarray(0, cut % stream.length))).toBe(INCOMPLETE);
      },
    ),
  );
});

it.each([
  ['GET / HTTP/1.1\r\nAccept: */*\r\nhOST:  WWW.Example.COM.:8080 \r\n\r\n', 'www.example.com'],
  ['GET / HTTP/1.1\nHost: a.example\n', 'a.example'],
  ['GET / HTTP/1.1\r\nHost: a.exa', INCOMPLETE],
  ['POST / HTTP/1.0\r\n\r\nHost: body.example\r\n', NO_NAME],
  ['GET / HTTP/1.1\r\nHost: 192.0.2.1:80\r\n', NO_NAME],
  ['GET / HTTP/1.1\r\nHost: [2001:db8::1]:80\r\n', NO_NAME],
  [`GET / HTTP/1.1\r\nHost: ${'\x01'.repeat(66)}\r\n`, NO_NAME],
  ['GET / HTTP/1.1\r\nHost: \x1b[2J\x9b.example\r\n', '\\x1b[2j\\x9b.example'],
])('reads the host of %j', (request, name) => {
  expect(inHttp(request)).toBe(name);
});

it.each([
  // RFC 9001 and RFC 9369, appendix A.1.
  [1, '1f369613dd76d5467730efcbe3b1a22d'],
  [0x6b3343cf, '8b1a0bc121284290a29e0971b5cd045d'],
])('derives the published Initial key of QUIC version %i', (number, key) => {
  const version = QUIC_VERSIONS.get(number) ?? expect.unreachable();
  expect(clientInitialKeys(version, Buffer.from('8394c8f03e515708', 'hex')).key.toString('hex')).toBe(key);
});

it('finds a name in shuffled CRYPTO frames, with the first Initial’s keys', () => {
  const frames = pieces(clientHello('video.example', 2200), 200).map((piece, index) => cryptoFrame(index * 200, piece));
  const shuffled = fc.shuffledSubarray(frames, { minLength: frames.length });
  fc.assert(
    fc.property(shuffled, fc.constantFrom(...QUIC_VERSIONS.keys()), (order, version) => {
      const hello = new QuicHello();
      const ackAndPing = [2, 0, 0, 0, 0, 1];
      expect(hello.add(quicInitial(version, bytes(...order.slice(0, 6)), 'first-id'))).toBe(INCOMPLETE);
      expect(hello.add(quicInitial(version, bytes(ackAndPing, ...order.slice(6)), 'first-id', 'other'))).toBe(
        'video.example',
      );
    }),
  );
});

it('finds the name in a Google QUIC hello', () => {
  expect(inGoogleQuic(googleHello)).toBe('a.example');
});

it('reads the names and address of a DNS answer', () => {
  const message = dnsResponse(['WWW.Example.com', 'edge.cdn.example'], '192.0.2.7');
  const response = new DnsResponse();
  expect(response.read(message, 0, message.length)).toBe(true);
  expect([response.name(0), response.name(1), response.addresses[3] >>> 0]).toEqual([
    'www.example.com',
    'edge.cdn.example',
    0xc0000207,
  ]);
  message.set([0xc0, 12], 12);
  expect(response.name(0), 'a pointer to itself').toBe('');
});

it('holds no more than its limit', () => {
  const reassembly = new Reassembly();
  for (let offset = 0; offset < 100_000; offset++) reassembly.add(offset, zeros(1));
  expect(reassembly.size).toBeLessThanOrEqual(MAX_HELLO_BYTES);
});

it('reads damaged messages without throwing, and gives only printable names', () => {
  const response = new DnsResponse();
  const frames = bytes([3, 0, 0, 1, 0, 0, 0, 0, 0, 0], cryptoFrame(0, clientHello('a.example')));
  const targets: [Buffer, (data: Buffer) => unknown][] = [
    [tlsRecords(clientHello('a.example'), 40), inTls],
    [googleHello, inGoogleQuic],
    [quicInitial(1, frames, 'id'), (data) => new QuicHello().add(data)],
    [frames, (data) => new QuicHello().add(quicInitial(1, data, 'id'))],
    [dnsResponse(['a.example', 'b.example'], '::1'), (data) => response.read(data, 0, data.length) && response.name(0)],
  ];
  const changes = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 5 });
  fc.assert(
    fc.property(fc.constantFrom(...targets), changes, fc.nat(300), ([whole, parse], edits, length) => {
      const data = Buffer.from(whole);
      for (const [at, value] of edits) data[at % data.length] = value;
      expect(String(parse(data.subarray(0, length)))).toMatch(/^[ -~]*$/);
    }),
    { numRuns: 5000 },
  );
});

it('tells apart names that share a place in the cache', () => {
  // "an" and "c0" have the same hash.
  const cache = new TextCache((text) => text.toUpperCase());
  expect(['an', 'c0', 'an', 'an'].map((name) => cache.get(Buffer.from(`.${name}`), 1, 3))).toEqual([
    'AN',
    'C0',
    'AN',
    'AN',
  ]);
});
