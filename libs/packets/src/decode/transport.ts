import type { Cursor } from './link-layer.ts';
import { Fragment, IpProtocol, type Packet, TcpFlag } from './packet.ts';

// RFC 9293, sections 3.1 and 3.2.
const TCP_SEQUENCE = 4;
const TCP_DATA_OFFSET = 12;
const TCP_FLAGS = 13;
export const TCP_MIN_BYTES = 20;
const OPTION_END = 0;
const OPTION_PADDING = 1;
const OPTION_MAX_SEGMENT = 2;
// RFC 768.
const UDP_LENGTH = 4;
const UDP_BYTES = 8;

/** Fills in ports and payload. A protocol without ports, or a header that was not captured, leaves them zero. */
export function readTransport(cursor: Cursor, packet: Packet): void {
  const { view, at, end } = cursor;
  const { protocol } = packet;
  const captured = packet.fragment === Fragment.later ? 0 : end - at;
  const hasPorts =
    captured >= 4 && (protocol === IpProtocol.tcp || protocol === IpProtocol.udp || protocol === IpProtocol.sctp);
  packet.sourcePort = hasPorts ? view.getUint16(at) : 0;
  packet.destinationPort = hasPorts ? view.getUint16(at + 2) : 0;
  packet.transportStart = packet.payloadStart = Math.min(at, end);
  packet.capturedEnd = end;
  packet.payloadLength = 0;
  packet.tcpFlags = 0;
  if (protocol === IpProtocol.tcp && captured > TCP_FLAGS) {
    packet.tcpSequence = view.getInt32(at + TCP_SEQUENCE);
    packet.tcpFlags = view.getUint8(at + TCP_FLAGS);
    packet.payloadStart = at + Math.max(TCP_MIN_BYTES, (view.getUint8(at + TCP_DATA_OFFSET) >> 4) * 4);
    packet.payloadLength = Math.max(0, cursor.wireEnd - packet.payloadStart);
  } else if (protocol === IpProtocol.udp && captured >= UDP_BYTES) {
    packet.payloadStart = at + UDP_BYTES;
    const length = packet.fragment === Fragment.first ? view.getUint16(at + UDP_LENGTH) : cursor.wireEnd - at;
    packet.payloadLength = Math.max(0, length - UDP_BYTES);
  }
}

/** Where the payload starts in the TCP stream. With Fast Open a SYN carries data, and takes one number itself. */
export function payloadSequence({ tcpSequence, tcpFlags }: Packet): number {
  return (tcpSequence + (tcpFlags & TcpFlag.syn ? 1 : 0)) | 0;
}

/** The maximum segment size that a SYN announces, or 0. */
export function announcedSegmentSize(packet: Packet): number {
  const { view } = packet;
  const end = Math.min(packet.payloadStart, packet.capturedEnd);
  let at = packet.transportStart + TCP_MIN_BYTES;
  while (at + 4 <= end) {
    const kind = view.getUint8(at);
    if (kind === OPTION_END) break;
    if (kind === OPTION_MAX_SEGMENT) return view.getUint16(at + 2);
    at += kind === OPTION_PADDING ? 1 : Math.max(2, view.getUint8(at + 1));
  }
  return 0;
}
