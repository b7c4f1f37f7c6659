import { Circuit, type Packet } from './packet.ts';
import { LinkType } from './link-types.ts';

export const EtherType = {
  none: 0,
  ipv4: 0x0800,
  erspan3: 0x22eb,
  ethernet: 0x6558,
  vlan: 0x8100,
  ipv6: 0x86dd,
  ppp: 0x880b,
  mpls: 0x8847,
  mplsMulticast: 0x8848,
  pppoeSession: 0x8864,
  serviceVlan: 0x88a8,
  erspan2: 0x88be,
  legacyServiceVlan: 0x9100,
} as const;

/** The decoder's place in a frame: a header of kind `type` starts at `at`. */
export class Cursor {
  view: DataView = new DataView(new ArrayBuffer(0));
  at = 0;
  type: number = EtherType.none;
  /** Where the captured bytes end, and where the bytes on the wire did. */
  end = 0;
  wireEnd = 0;

  advance(bytes: number, type: number): void {
    this.at += bytes;
    this.type = type;
  }

  /** Advances to IP of whichever version its first nibble says. */
  advanceToIp(bytes: number): void {
    this.at += bytes;
    const version = this.at < this.end ? this.view.getUint8(this.at) >> 4 : 0;
    this.type = version === 4 ? EtherType.ipv4 : version === 6 ? EtherType.ipv6 : EtherType.none;
  }
}

const ETHERNET_BYTES = 14;
const MAX_LENGTH_FIELD = 1500;
const SNAP_START = 0xaaaa0300;
const COOKED_BYTES = 16;
const COOKED_V2_BYTES = 20;
const NFLOG_PAYLOAD = 9;
const PPP_ADDRESS_AND_CONTROL = 0xff03;
const PPP_IPV4 = 0x21;
const PPP_IPV6 = 0x57;

/** Moves past the header that the capture's link type puts first. */
export function enterLink(cursor: Cursor, linkType: number): void {
  const { view, at } = cursor;
  switch (linkType) {
    case LinkType.ethernet:
      readEthernet(cursor);
      break;
    case LinkType.linuxCooked:
      cursor.advance(COOKED_BYTES, view.getUint16(at + COOKED_BYTES - 2));
      break;
    case LinkType.linuxCookedV2:
      cursor.advance(COOKED_V2_BYTES, view.getUint16(at));
      break;
    case LinkType.bsdLoopback:
    case LinkType.openBsdLoopback:
      // The family number differs between systems and byte orders. The IP version does not.
      cursor.advanceToIp(4);
      break;
    case LinkType.ppp:
    case LinkType.pppHdlc:
    case LinkType.ciscoHdlc:
      if ((view.getUint8(at) & 0x7f) === 0x0f) cursor.advance(4, view.getUint16(at + 2));
      else cursor.advance(0, EtherType.ppp);
      break;
    case LinkType.pppoe:
      cursor.advance(0, EtherType.pppoeSession);
      break;
    case LinkType.nflog:
      readNflog(cursor);
      break;
    default:
      cursor.advanceToIp(0);
  }
}

/** Moves past one header below IP. */
export function readLinkHeader(cursor: Cursor, packet: Packet): void {
  const { view, at } = cursor;
  switch (cursor.type) {
    case EtherType.ethernet:
      readEthernet(cursor);
      break;
    case EtherType.vlan:
    case EtherType.serviceVlan:
    case EtherType.legacyServiceVlan:
      readVlan(cursor, packet);
      break;
    case EtherType.pppoeSession: // RFC 2516, section 4
      packet.circuit[Circuit.pppoeSession] = view.getUint16(at + 2);
      packet.onCircuit = true;
      cursor.advance(6, EtherType.ppp);
      break;
    case EtherType.ppp:
      readPpp(cursor);
      break;
    case EtherType.mpls:
    case EtherType.mplsMulticast:
      readMpls(cursor);
      break;
    default:
      readSnap(cursor);
  }
}

/** RFC 1042. An IEEE 802.3 frame has its length in place of a type, and the type behind a SNAP header. */
function readSnap(cursor: Cursor): void {
  const { view, at, type } = cursor;
  const isSnap = type <= MAX_LENGTH_FIELD && view.getUint32(at) === SNAP_START && view.getUint16(at + 4) === 0;
  cursor.advance(8, isSnap ? view.getUint16(at + 6) : EtherType.none);
}

function readEthernet(cursor: Cursor): void {
  cursor.advance(ETHERNET_BYTES, cursor.view.getUint16(cursor.at + ETHERNET_BYTES - 2));
}

function readVlan(cursor: Cursor, packet: Packet): void {
  noteVlan(packet, cursor.view.getUint16(cursor.at) & 0xfff);
  cursor.advance(4, cursor.view.getUint16(cursor.at + 2));
}

export function noteVlan(packet: Packet, id: number): void {
  // Id 0 carries a priority only.
  if (id === 0) return;
  packet.circuit[Circuit.vlans] = (packet.circuit[Circuit.vlans] << 12) | id;
  packet.onCircuit = true;
}

/** Whether the Ethernet frame that starts here has a tag that names a VLAN. */
export function isTagged({ view, at }: Cursor): boolean {
  const type = view.getUint16(at + ETHERNET_BYTES - 2);
  const isTag = type === EtherType.vlan || type === EtherType.serviceVlan || type === EtherType.legacyServiceVlan;
  return isTag && (view.getUint16(at + ETHERNET_BYTES) & 0xfff) !== 0;
}

/** RFC 1661, section 2. The address and control bytes, and the protocol's first byte, may be left out. */
function readPpp(cursor: Cursor): void {
  const { view } = cursor;
  if (view.getUint16(cursor.at) === PPP_ADDRESS_AND_CONTROL) cursor.at += 2;
  if (view.getUint8(cursor.at) === 0) cursor.at += 1;
  const protocol = view.getUint8(cursor.at);
  cursor.advance(1, protocol === PPP_IPV4 ? EtherType.ipv4 : protocol === PPP_IPV6 ? EtherType.ipv6 : EtherType.none);
}

/** RFC 3032. Labels differ by direction, so they name no circuit. */
function readMpls(cursor: Cursor): void {
  const { view, at } = cursor;
  const isLastLabel = (view.getUint8(at + 2) & 1) === 1;
  const hasControlWord = view.getUint8(at + 4) >> 4 === 0; // RFC 4385: an Ethernet pseudowire
  if (!isLastLabel) cursor.advance(4, EtherType.mpls);
  else if (hasControlWord) cursor.advance(8, EtherType.ethernet);
  else cursor.advanceToIp(4);
}

/** Attributes are in the capturing host's byte order. Their types are below 256, which gives the order away. */
function readNflog(cursor: Cursor): void {
  const { view, end } = cursor;
  const littleEndian = view.getUint8(cursor.at + 6) !== 0;
  cursor.advance(4, EtherType.none);
  while (cursor.at + 4 <= end) {
    const size = view.getUint16(cursor.at, littleEndian);
    if (view.getUint16(cursor.at + 2, littleEndian) === NFLOG_PAYLOAD) {
      cursor.advanceToIp(4);
      return;
    }
    if (size < 4) return;
    cursor.at += (size + 3) & ~3;
  }
}
