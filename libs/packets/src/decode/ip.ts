import { ADDRESS_WORDS, setIpv4 } from '../address.ts';
import type { Cursor } from './link-layer.ts';
import { DATAGRAM_ID, DESTINATION, Fragment, type Packet, SOURCE } from './packet.ts';

// RFC 791, section 3.1.
const IPV4_MIN_BYTES = 20;
const IPV4_TOTAL_LENGTH = 2;
const IPV4_ID = 4;
const IPV4_FRAGMENT = 6;
const IPV4_MORE_FRAGMENTS = 0x2000;
const IPV4_OFFSET_MASK = 0x1fff;
const IPV4_PROTOCOL = 9;
const IPV4_SOURCE = 12;
const IPV4_DESTINATION = 16;

// RFC 8200, sections 3 and 4, and RFC 4302 for the authentication header.
const IPV6_BYTES = 40;
const IPV6_PAYLOAD_LENGTH = 4;
const IPV6_NEXT_HEADER = 6;
const IPV6_ADDRESSES = 8;
const HOP_BY_HOP = 0;
const ROUTING = 43;
const FRAGMENT = 44;
const AUTHENTICATION = 51;
const DESTINATION_OPTIONS = 60;
/** RFC 8200 allows each kind once, and destination options twice. */
const MAX_EXTENSION_HEADERS = 8;

/** Fills in the packet and moves to its transport header. Changes nothing if the header is not IPv4. */
export function readIpv4(cursor: Cursor, packet: Packet): boolean {
  const { view, at } = cursor;
  const first = view.getUint8(at);
  const headerBytes = (first & 0x0f) * 4;
  // Segmentation offload leaves the length for the card to fill in.
  const length = view.getUint16(at + IPV4_TOTAL_LENGTH) || cursor.wireEnd - at;
  if (at + IPV4_MIN_BYTES > cursor.end || first >> 4 !== 4 || headerBytes < IPV4_MIN_BYTES || length < headerBytes) {
    return false;
  }
  startPacket(cursor, packet, length);
  setIpv4(packet.addresses, SOURCE, view.getInt32(at + IPV4_SOURCE));
  setIpv4(packet.addresses, DESTINATION, view.getInt32(at + IPV4_DESTINATION));
  packet.protocol = view.getUint8(at + IPV4_PROTOCOL);
  packet.ipId = view.getUint16(at + IPV4_ID);
  const fragment = view.getUint16(at + IPV4_FRAGMENT) & (IPV4_MORE_FRAGMENTS | IPV4_OFFSET_MASK);
  if (fragment !== 0) noteFragment(packet, fragment & IPV4_OFFSET_MASK, (packet.protocol << 16) | packet.ipId);
  cursor.at += headerBytes;
  if (packet.protocol === AUTHENTICATION) skipExtensionHeaders(cursor, packet);
  return true;
}

/** As `readIpv4`. */
export function readIpv6(cursor: Cursor, packet: Packet): boolean {
  const { view, at } = cursor;
  if (at + IPV6_BYTES > cursor.end || view.getUint8(at) >> 4 !== 6) return false;
  const payloadLength = view.getUint16(at + IPV6_PAYLOAD_LENGTH);
  startPacket(cursor, packet, payloadLength === 0 ? cursor.wireEnd - at : IPV6_BYTES + payloadLength);
  for (let word = 0; word < 2 * ADDRESS_WORDS; word++) {
    packet.addresses[word] = view.getInt32(at + IPV6_ADDRESSES + 4 * word);
  }
  packet.protocol = view.getUint8(at + IPV6_NEXT_HEADER);
  packet.ipId = 0;
  cursor.at += IPV6_BYTES;
  skipExtensionHeaders(cursor, packet);
  return true;
}

function startPacket(cursor: Cursor, packet: Packet, length: number): void {
  // A fragment of a tunnel holds only part of the inner packet, and its later fragments count the rest.
  packet.ipLength = packet.fragment === Fragment.first ? Math.min(length, cursor.wireEnd - cursor.at) : length;
  packet.ipStart = cursor.at;
  cursor.wireEnd = cursor.at + packet.ipLength;
  cursor.end = Math.min(cursor.end, cursor.wireEnd);
}

function skipExtensionHeaders(cursor: Cursor, packet: Packet): void {
  const { view } = cursor;
  for (let count = 0; count < MAX_EXTENSION_HEADERS && packet.fragment !== Fragment.later; count++) {
    const { at } = cursor;
    const kind = packet.protocol;
    if (at + 8 > cursor.end) return;
    if (kind === HOP_BY_HOP || kind === ROUTING || kind === DESTINATION_OPTIONS) {
      cursor.at += (view.getUint8(at + 1) + 1) * 8;
    } else if (kind === AUTHENTICATION) {
      cursor.at += (view.getUint8(at + 1) + 2) * 4;
    } else if (kind === FRAGMENT) {
      noteFragment(packet, view.getUint16(at + 2) >> 3, view.getInt32(at + 4));
      cursor.at += 8;
    } else {
      return;
    }
    packet.protocol = view.getUint8(at);
  }
}

function noteFragment(packet: Packet, offset: number, id: number): void {
  packet.fragment = offset === 0 ? Fragment.first : Fragment.later;
  packet.ipId = (offset << 16) | (id & 0xffff);
  packet.datagram.set(packet.addresses);
  packet.datagram[DATAGRAM_ID] = id;
  packet.datagram.set(packet.circuit, DATAGRAM_ID + 1);
}
