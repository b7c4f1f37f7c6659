import { clientHello, tlsRecords } from '@flowsieve/inspect/testing';
import { LinkType } from '@flowsieve/packets';
import {
  bytes,
  Conversation,
  ethernet,
  etherTypeOf,
  ip,
  pcap,
  spaced,
  u16,
  u32,
  udp,
  zeros,
} from '@flowsieve/packets/testing';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { track } from './testing.ts';

const isV6 = (packet: Buffer) => packet[0] >> 4 === 6;
const ppp = (packet: Buffer) => bytes(u16(isV6(packet) ? 0x57 : 0x21), packet);
const pppoe = (packet: Buffer, session = 7) =>
  bytes(zeros(12), u16(0x8864), [0x11, 0], u16(session), u16(packet.length + 2), ppp(packet));
const outer = (protocol: number, payload: Buffer) => ethernet(ip('198.51.100.1', '198.51.100.2', protocol, payload));
const vxlan = (packet: Buffer, id = 9) =>
  outer(17, udp(50_000, 4789, bytes([8, 0, 0, 0], u32(id << 8), ethernet(packet))));

const WRAPPERS: [string, number, (packet: Buffer) => Buffer][] = [
  ['Ethernet with padding and a checksum', LinkType.ethernet, (packet) => bytes(ethernet(packet), zeros(10))],
  ['QinQ', LinkType.ethernet, (packet) => ethernet(packet, 5, 6)],
  ['PPPoE', LinkType.ethernet, (packet) => pppoe(packet)],
  ['MPLS', LinkType.ethernet, (packet) => bytes(zeros(12), u16(0x8847), [0, 1, 0, 64], [0, 2, 1, 64], packet)],
  ['Linux cooked', LinkType.linuxCooked, (packet) => bytes(zeros(14), etherTypeOf(packet), packet)],
  ['Linux cooked v2', LinkType.linuxCookedV2, (packet) => bytes(etherTypeOf(packet), zeros(18), packet)],
  ['loopback', LinkType.bsdLoopback, (packet) => bytes([2, 0, 0, 0], packet)],
  ['PPP', LinkType.ppp, (packet) => bytes([0xff, 3], ppp(packet))],
  [
    'NFLOG',
    LinkType.nflog,
    (packet) => bytes([2, 0, 0, 0], [5, 0, 10, 0], zeros(4), u16(packet.length + 4).reverse(), [9, 0], packet),
  ],
  ['IP in IPv4', LinkType.ethernet, (packet) => outer(isV6(packet) ? 41 : 4, packet)],
  ['DS-Lite', LinkType.raw, (packet) => ip('2001:db8::a', '2001:db8::b', isV6(packet) ? 41 : 4, packet)],
  ['GRE', LinkType.ethernet, (packet) => outer(47, bytes(u16(0x2000), etherTypeOf(packet), u32(3), packet))],
  ['ERSPAN', LinkType.ethernet, (packet) => outer(47, bytes(u16(0x1000), u16(0x88be), zeros(12), ethernet(packet)))],
  ['VXLAN', LinkType.ethernet, (packet) => vxlan(packet)],
  [
    'GTP-U',
    LinkType.ethernet,
    (packet) => outer(17, udp(2152, 2152, bytes([0x34, 0xff], zeros(9), [0x85, 1, 0, 0, 0], packet))),
  ],
];

function session(client: string, server: string) {
  const talk = new Conversation(client, 40_000, server, 443);
  return [...talk.handshake(), talk.up(tlsRecords(clientHello('a.example'))), talk.down(zeros(900)), talk.up('x')];
}

describe.each([
  ['192.168.1.2', '203.0.113.1'],
  ['2001:db8::2', '2001:db8:1::1'],
])('from %s', (client, server) => {
  const packets = session(client, server);

  it.each(WRAPPERS)('%s gives the same flow as raw IP', async (_, linkType, wrap) => {
    const [plain] = (await track(pcap(spaced(packets)))).flows;
    expect(plain).toMatchObject({ client, server, serverName: 'a.example', packetsUp: 4, packetsDown: 2 });
    const { flows } = await track(pcap(spaced(packets.map(wrap)), linkType));
    expect(flows.map((flow) => ({ ...flow, subscriber: null }))).toEqual([plain]);
  });
});

it('keeps the same addresses apart on each VLAN, session and tunnel', async () => {
  const wraps = [1, 2].flatMap((id) => [
    (p: Buffer) => ethernet(p, id),
    (p: Buffer) => pppoe(p, id),
    (p: Buffer) => vxlan(p, id),
  ]);
  const frames = session('192.168.1.2', '203.0.113.1').flatMap((packet) => wraps.map((wrap) => wrap(packet)));
  const { flows } = await track(pcap(spaced(frames), LinkType.ethernet));
  expect(flows.map(({ subscriber }) => subscriber)).toEqual(
    [1, 2].flatMap((id) => [`vlan:${id}`, `pppoe:${id}`, `tunnel:198.51.100.1-198.51.100.2#${id}`]),
  );
});

it('accounts for every frame, however damaged', () => {
  const packets = [...session('192.168.1.2', '203.0.113.1'), ...session('2001:db8::2', '2001:db8:1::1')];
  const damage = fc.tuple(
    fc.constantFrom(...packets),
    fc.array(fc.tuple(fc.nat(120), fc.nat(255)), { maxLength: 4 }),
    fc.nat(300),
  );
  return fc.assert(
    fc.asyncProperty(
      fc.constantFrom(...WRAPPERS),
      fc.array(damage, { minLength: 100, maxLength: 200 }),
      async ([, linkType, wrap], cases) => {
        const frames = cases.map(([packet, changes, length]) => {
          const frame = wrap(packet);
          for (const [at, value] of changes) frame[at % frame.length] = value;
          return frame.subarray(0, length);
        });
        const { flows, counters } = await track(pcap(spaced(frames), linkType));
        const counted = flows.reduce((sum, flow) => sum + flow.packetsUp + flow.packetsDown, 0);
        expect(counted + counters.notIp + counters.duplicates).toBe(frames.length);
      },
    ),
  );
});
