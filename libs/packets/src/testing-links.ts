// Wraps IP packets in each link type and tunnel, for tests.
import { LinkType } from './decode/link-types.ts';
import { type Bytes, bytes, ethernet, etherTypeOf, ip, u16, u32, udp, zeros } from './testing.ts';

export interface Carrier {
  name: string;
  linkType: number;
  wrap: (packet: Buffer) => Buffer;
}

const isV6 = (packet: Buffer): boolean => packet[0] >> 4 === 6;
const ppp = (packet: Buffer): Buffer => bytes(u16(isV6(packet) ? 0x57 : 0x21), packet);
const pppoeSession = (packet: Buffer, id: number): Buffer =>
  bytes([0x11, 0], u16(id), u16(packet.length + 2), ppp(packet));
const mpls = (...rest: Bytes[]): Buffer => bytes(zeros(12), u16(0x8847), [0, 1, 0, 64], [0, 2, 1, 64], ...rest);
const outer = (protocol: number, ...payload: Bytes[]): Buffer =>
  ethernet(ip('198.51.100.1', '198.51.100.2', protocol, bytes(...payload)));

export const pppoe = (packet: Buffer, id: number = 7): Buffer =>
  bytes(zeros(12), u16(0x8864), pppoeSession(packet, id));
export const vxlan = (packet: Buffer, id: number = 9): Buffer =>
  outer(17, udp(50_000, 4789, bytes([8, 0, 0, 0], u32(id << 8), ethernet(packet))));
/** Type II. `vlan` goes into its header. */
export const erspan = (frame: Buffer, vlan: number = 0): Buffer =>
  outer(47, u16(0x1000), u16(0x88be), zeros(4), u16(0x1000 | vlan), zeros(6), frame);

function carrier(name: string, wrap: Carrier['wrap'], linkType: number = LinkType.ethernet): Carrier {
  return { name, linkType, wrap };
}

export const LINKS: Carrier[] = [
  carrier('Ethernet with padding and a checksum', (packet) => bytes(ethernet(packet), zeros(10))),
  carrier('VLAN', (packet) => ethernet(packet, 5)),
  carrier('QinQ', (packet) => ethernet(packet, 5, 6)),
  carrier('PPPoE', (packet) => pppoe(packet)),
  carrier('MPLS', (packet) => mpls(packet)),
  carrier('an MPLS pseudowire', (packet) => mpls(zeros(4), ethernet(packet))),
  carrier('Linux cooked', (packet) => bytes(zeros(14), etherTypeOf(packet), packet), LinkType.linuxCooked),
  carrier('Linux cooked v2', (packet) => bytes(etherTypeOf(packet), zeros(18), packet), LinkType.linuxCookedV2),
  carrier('loopback', (packet) => bytes([2, 0, 0, 0], packet), LinkType.bsdLoopback),
  carrier('PPP', (packet) => bytes([0xff, 3], ppp(packet)), LinkType.ppp),
  carrier('PPPoE without Ethernet', (packet) => pppoeSession(packet, 7), LinkType.pppoe),
  carrier('Cisco HDLC', (packet) => bytes([0x0f, 0], etherTypeOf(packet), packet), LinkType.ciscoHdlc),
  carrier(
    'NFLOG',
    (packet) => bytes([2, 0, 0, 0], [5, 0, 10, 0], zeros(4), u16(packet.length + 4).reverse(), [9, 0], packet),
    LinkType.nflog,
  ),
];

export const TUNNELS: Carrier[] = [
  carrier('IP in IPv4', (packet) => outer(isV6(packet) ? 41 : 4, packet)),
  carrier('DS-Lite', (packet) => ethernet(ip('2001:db8::a', '2001:db8::b', isV6(packet) ? 41 : 4, packet))),
  carrier('GRE', (packet) => outer(47, u16(0x2000), etherTypeOf(packet), u32(3), packet)),
  carrier('Ethernet over GRE', (packet) => outer(47, u16(0x8000), u16(0x6558), zeros(4), ethernet(packet))),
  carrier('PPTP', (packet) => outer(47, u16(0x3081), u16(0x880b), zeros(12), ppp(packet))),
  carrier('ERSPAN I', (packet) => outer(47, u16(0), u16(0x88be), ethernet(packet))),
  carrier('ERSPAN II', (packet) => erspan(ethernet(packet))),
  carrier('ERSPAN III', (packet) => outer(47, u16(0x1000), u16(0x22eb), zeros(15), [1], zeros(8), ethernet(packet))),
  carrier('VXLAN', (packet) => vxlan(packet)),
  carrier('GTP-U', (packet) => outer(17, udp(2152, 2152, bytes([0x34, 0xff], zeros(9), [0x85, 1, 0, 0, 0], packet)))),
];
