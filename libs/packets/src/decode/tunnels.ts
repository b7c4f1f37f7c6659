import { ADDRESS_WORDS, compareAddresses } from '../address.ts';
import { type Cursor, EtherType, isTagged, noteVlan } from './link-layer.ts';
import { Circuit, DESTINATION, Fragment, IpProtocol, type Packet, SOURCE } from './packet.ts';

const UDP_CHECKSUM = 6;
const VXLAN_PORT = 4789;
const GTP_USER_PORT = 2152;
// RFC 2784 and 2890.
const GRE_CHECKSUM = 0x8000;
const GRE_KEY = 0x2000;
const GRE_SEQUENCE = 0x1000;
// RFC 2637, section 4.1: PPTP's version of GRE.
const GRE_PPTP = 0x0001;
const GRE_ACKNOWLEDGEMENT = 0x0080;
// 3GPP TS 29.281, section 5.1.
const GTP_VERSION_1 = 0x30;
const GTP_OPTIONAL_FIELDS = 0x07;
const GTP_EXTENSIONS = 0x04;
const GTP_USER_DATA = 0xff;

export const NOT_A_TUNNEL = -1;

/** If the packet is a tunnel, moves to what it carries and returns the tunnel's id, which is 0 for most kinds. */
export function enterTunnel(cursor: Cursor, packet: Packet): number {
  if (packet.fragment === Fragment.later || cursor.at >= cursor.end) return NOT_A_TUNNEL;
  switch (packet.protocol) {
    case IpProtocol.udp:
      if (packet.destinationPort === VXLAN_PORT) return enterVxlan(cursor);
      if (packet.destinationPort === GTP_USER_PORT) return enterGtp(cursor);
      return NOT_A_TUNNEL;
    case IpProtocol.ipv4:
    case IpProtocol.ipv6:
      cursor.advanceToIp(0);
      return 0;
    case IpProtocol.gre:
      return enterGre(cursor, packet);
    default:
      return NOT_A_TUNNEL;
  }
}

export function tunnelHasChecksum({ protocol, view, transportStart }: Packet): boolean {
  if (protocol === IpProtocol.udp) return view.getUint16(transportStart + UDP_CHECKSUM) !== 0;
  return protocol === IpProtocol.gre && (view.getUint16(transportStart) & GRE_CHECKSUM) !== 0;
}

/** Makes the tunnel part of the circuit. Its ends are sorted, so that both directions agree. */
export function noteTunnel(packet: Packet, id: number, ends: Int32Array): void {
  const low = compareAddresses(ends, SOURCE, DESTINATION) <= 0 ? SOURCE : DESTINATION;
  for (let word = 0; word < 2 * ADDRESS_WORDS; word++) {
    packet.circuit[Circuit.tunnelEnds + word] = ends[(low + word) % (2 * ADDRESS_WORDS)];
  }
  packet.circuit[Circuit.tunnelId] = id;
  packet.onCircuit = true;
}

/** RFC 7348, section 5. */
function enterVxlan(cursor: Cursor): number {
  const header = cursor.at + 8;
  if ((cursor.view.getUint8(header) & 0x08) === 0) return NOT_A_TUNNEL;
  cursor.advance(16, EtherType.ethernet);
  return cursor.view.getUint32(header + 4) >>> 8;
}

/** The tunnel endpoint id differs by direction, so only the outer addresses name the tunnel. */
function enterGtp(cursor: Cursor): number {
  const { view } = cursor;
  const header = cursor.at + 8;
  const flags = view.getUint8(header);
  if ((flags & 0xf0) !== GTP_VERSION_1 || view.getUint8(header + 1) !== GTP_USER_DATA) return NOT_A_TUNNEL;
  let at = header + (flags & GTP_OPTIONAL_FIELDS ? 12 : 8);
  while (flags & GTP_EXTENSIONS && at < cursor.end && view.getUint8(at - 1) !== 0) {
    const size = view.getUint8(at) * 4;
    if (size === 0) return NOT_A_TUNNEL;
    at += size;
  }
  cursor.advanceToIp(at - cursor.at);
  return 0;
}

function enterGre(cursor: Cursor, packet: Packet): number {
  const { view } = cursor;
  const flags = view.getUint16(cursor.at);
  const type = view.getUint16(cursor.at + 2);
  let at = cursor.at + (flags & GRE_CHECKSUM ? 8 : 4);
  // PPTP's key differs by direction and length.
  const key = flags & GRE_KEY && !(flags & GRE_PPTP) ? view.getUint32(at) : 0;
  if (flags & GRE_KEY) at += 4;
  if (flags & GRE_SEQUENCE) at += 4;
  if (flags & GRE_ACKNOWLEDGEMENT) at += 4;
  // draft-foschiano-erspan: type I has no sequence number and no header, and type III may have a subheader.
  const hasMirrorHeader = type === EtherType.erspan3 || (type === EtherType.erspan2 && (flags & GRE_SEQUENCE) !== 0);
  const vlan = hasMirrorHeader ? view.getUint16(at) & 0xfff : 0;
  if (hasMirrorHeader && type === EtherType.erspan2) at += 8;
  if (type === EtherType.erspan3) at += view.getUint8(at + 11) & 1 ? 20 : 12;
  const isMirror = type === EtherType.erspan2 || type === EtherType.erspan3;
  cursor.advance(at - cursor.at, isMirror ? EtherType.ethernet : type);
  // A switch may move the frame's tag into that header.
  if (!isTagged(cursor)) noteVlan(packet, vlan);
  return key;
}
