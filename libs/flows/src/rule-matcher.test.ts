import { fileURLToPath } from 'node:url';
import { applicationPath, RuleSet } from '@flowsieve/catalog';
import { readCatalog } from '@flowsieve/catalog/file';
import {
  clientHello,
  cryptoFrame,
  dnsResponse,
  httpsResponse,
  pieces,
  quicInitial,
  tlsRecords,
} from '@flowsieve/inspect/testing';
import { LinkType } from '@flowsieve/packets';
import { bytes, Conversation, ethernet, pcap, spaced, u16, u32, zeros } from '@flowsieve/packets/testing';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import type { TrackerOptions } from './tracker-options.ts';
import { track } from './testing.ts';

const rules = new RuleSet(await readCatalog(fileURLToPath(new URL('../../catalog/catalog.yaml', import.meta.url))));
const HOME = '192.168.1.2';
const SERVER = '203.0.113.1';
const NETFLIX = 'video-streaming/netflix';
const talk = (port = 443, client = HOME) => new Conversation(client, 40_000, SERVER, port);
const answer = (names: string[], client = HOME, resolver = '192.168.1.1') =>
  new Conversation(client, 5555, resolver, 53).datagramDown(dnsResponse(names, SERVER));

async function labels(packets: Buffer[], options: TrackerOptions = {}, linkType: number = LinkType.raw) {
  const { flows } = await track(pcap(spaced(packets), linkType), { rules, ...options });
  return flows
    .filter(({ server }) => server === SERVER)
    .map(({ rule }) => rule && `${applicationPath(rule.application)} ${rule.basis}`);
}

it('finds a long ClientHello in segments of any size and order, with or without the SYN', () =>
  fc.assert(
    fc.asyncProperty(
      fc.integer({ min: 300, max: 1460 }),
      fc.integer({ min: 100, max: 4000 }),
      fc.boolean(),
      fc.gen(),
      async (segmentBytes, recordBytes, opens, draw) => {
        const t = new Conversation(HOME, 40_000, SERVER, 443, -1000);
        const opening = t.handshake();
        const segments = pieces(tlsRecords(clientHello('WWW.Netflix.com.', 2500), recordBytes), segmentBytes).map(
          (piece) => t.up(piece),
        );
        const shuffled = draw(() => fc.shuffledSubarray(segments, { minLength: segments.length }));
        expect(await labels([...(opens ? opening : []), ...shuffled])).toEqual([`${NETFLIX} server-name`]);
      },
    ),
  ));

it('finds an HTTP host in a later segment, a QUIC name, and a name after STARTTLS', async () => {
  const [web, mail] = [talk(80), talk(587)];
  const packets = [
    ...[...web.handshake(), web.up('GET / HTTP/1.1\r\nHo'), web.up('st: netflix.com\r\n\r\n')],
    talk().datagramUp(quicInitial(1, cryptoFrame(0, clientHello('netflix.com')), 'some-id')),
    ...[
      ...mail.handshake(),
      mail.down('220\r\n'),
      mail.up('STARTTLS\r\n'),
      mail.up(tlsRecords(clientHello('smtp.gmail.com'))),
    ],
  ];
  expect(await labels(packets)).toEqual([`${NETFLIX} http-host`, `${NETFLIX} server-name`, 'email/gmail server-name']);
});

it('follows a DNS answer through its aliases', async () => {
  expect(await labels([answer(['a.example', 'x.nflxvideo.net', 'b.example']), talk().up('x')])).toEqual([
    `${NETFLIX} dns`,
  ]);
});

it("keeps one home's DNS answers to itself", async () => {
  const neighbour = talk(443, '192.168.7.2').up('x');
  expect(await labels([answer(['netflix.com']), neighbour])).toEqual([undefined]);
  const frames = [ethernet(answer(['netflix.com']), 1), ethernet(talk().up('x'), 2), ethernet(talk().up('x'), 1)];
  expect(await labels(frames, {}, LinkType.ethernet)).toEqual([undefined, `${NETFLIX} dns`]);
});

it("uses an IPv4 answer that came over IPv6 from the home's own resolver", async () => {
  expect(await labels([answer(['netflix.com'], 'fd00::2', 'fd00::1'), talk().up('x')])).toEqual([`${NETFLIX} dns`]);
  expect(await labels([answer(['netflix.com'], '2001:db8::2', '2001:db8:53::1'), talk().up('x')])).toEqual([undefined]);
});

it.each([
  [0, `${NETFLIX} dns`],
  [5, 'gaming/chess-com dns'],
])("prefers a device's own answer to the home's until it expires: after %i hours, %s", async (hours, expected) => {
  const later = spaced([answer(['chess.com'], 'fd00::99', 'fd00::1'), talk().up('x')], 1e15 + hours * 3600e6 + 1e6);
  const { rule } = (await track(pcap([...spaced([answer(['netflix.com'])], 1e15), ...later]), { rules })).flows[2];
  expect(rule && `${applicationPath(rule.application)} ${rule.basis}`).toBe(expected);
});

it.each([
  ['an IPv4 hint', '192.168.4.1', '192.168.5.20', SERVER, 'netflix'],
  ['an IPv6 hint, on a /22', '192.168.4.1', '2001:db8::20', '2001:db8:1::1', 'netflix'],
  ["no hint of another network's resolver", '198.51.100.53', '2001:db8::20', '2001:db8:1::1', undefined],
  ['a hint through NAT64', '192.168.4.1', '192.168.5.20', '203.0.113.9', 'netflix'],
])('follows %s', async (name, resolver, client, server, expected) => {
  const response = httpsResponse(['203.0.113.7', SERVER], ['2001:db8:1::1', '64:ff9b::cb00:7109']);
  const lookUp = new Conversation('192.168.5.20', 5555, resolver, 53).datagramDown(response);
  const { flows } = await track(pcap(spaced([lookUp, new Conversation(client, 40_000, server, 443).up('x')])), {
    rules,
  });
  expect(flows[1].rule?.application.id, name).toBe(expected);
});

it.each([
  ['64:ff9b::8074:1', 'roblox'],
  ['64:ff9b::cb00:7101', 'netflix'],
  ['64:ff9b:1::8074:1', undefined],
])('matches IPv4 rules and answers through NAT64, as %s', async (server, expected) => {
  const lookUp = answer(['netflix.com'], '2001:db8::2', '2001:db8:53::1');
  const flow = new Conversation('2001:db8::2', 40_000, server, 50_000).datagramUp('x');
  expect((await track(pcap(spaced([lookUp, flow])), { rules })).flows[1].rule?.application.id).toBe(expected);
});

it('gives a reused port no old label', async () => {
  const [first, second] = [talk(), new Conversation(HOME, 40_000, SERVER, 443, 9_000_000)];
  const packets = [
    ...first.handshake(),
    first.up(tlsRecords(clientHello('netflix.com'))),
    ...first.close(),
    ...second.handshake(),
    second.up('x'),
  ];
  expect(await labels(packets)).toEqual([`${NETFLIX} server-name`, undefined]);
});

it('reads no name when names are hidden', async () => {
  const packets = [answer(['netflix.com']), talk().up(tlsRecords(clientHello('netflix.com')))];
  const { flows } = await track(pcap(spaced(packets)), { rules, hideNames: true });
  expect(flows[1]).toMatchObject({ serverName: null, rule: undefined });
});

const count = [1, 2, 3, 4];
it.each<[string, number, Buffer[], string | undefined]>([
  ['STUN', 9000, [bytes(u32(0x10000), u32(0x2112a442), zeros(12))], 'calls/other'],
  ['RTP', 9000, count.map((n) => bytes([0x80, 111], u16(n), u32(n), u32(77), zeros(40))), 'calls/other'],
  ['RTP’s first byte alone', 9000, count.map((n) => bytes([0x80, 111], u16(n), u32(n), u32(n), zeros(40))), undefined],
  ['TURN channel data', 9000, count.map((n) => bytes(u16(0x4001), u16(40 + n), zeros(40 + n))), 'calls/other'],
  ['WireGuard in mid-flow', 9000, count.map((n) => bytes([4, 0, 0, 0], u32(5), [n], zeros(55))), 'vpn/wireguard'],
  ['WireGuard on the DNS port', 53, [bytes([1, 0, 0, 0], Buffer.alloc(144, 0xaa))], 'vpn/wireguard'],
  ['television', 9000, [bytes(...count.map(() => bytes([0x47], zeros(187))))], 'live-streaming/iptv'],
  [
    'television in RTP',
    9000,
    [bytes([0x80, 33], zeros(10), ...count.map(() => bytes([0x47], zeros(187))))],
    'live-streaming/iptv',
  ],
  ['a sync byte alone', 9000, [bytes([0x47], zeros(7 * 188 - 1))], undefined],
  ['NTP', 123, [bytes([0x23], zeros(47))], 'network/ntp'],
])('judges %s', async (_, port, payloads, expected) => {
  const t = talk(port);
  expect(await labels(payloads.map((payload) => t.datagramUp(payload)))).toEqual([expected && `${expected} protocol`]);
});

it('uses an answer that a device asked for from its link-local address', async () => {
  const lookup = new Conversation('fe80::2', 5555, 'fe80::1', 53).datagramDown(
    dnsResponse(['netflix.com'], '2001:db8:1::1'),
  );
  const { flows } = await track(
    pcap(spaced([lookup, new Conversation('2001:db8::2', 1, '2001:db8:1::1', 443).up('x')])),
    { rules },
  );
  expect(flows[1].rule?.application.id).toBe('netflix');
});

it('forgets an answer after hours of silence', async () => {
  const frames = [...spaced([answer(['netflix.com'])], 1e15), ...spaced([talk().up('x')], 1e15 + 5 * 3600e6)];
  expect((await track(pcap(frames), { rules })).flows[1].rule).toBeUndefined();
});

it('does not take everything on port 53 for DNS', async () => {
  expect(await labels([talk(53).up('GET / HTTP/1.1\r\nHost: netflix.com\r\n')])).toEqual([`${NETFLIX} http-host`]);
});
