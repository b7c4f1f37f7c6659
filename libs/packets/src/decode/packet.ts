import { ADDRESS_WORDS } from '../address.ts';

export const IpProtocol = {
  icmp: 1,
  igmp: 2,
  ipv4: 4,
  tcp: 6,
  udp: 17,
  ipv6: 41,
  gre: 47,
  esp: 50,
  icmpv6: 58,
  sctp: 132,
} as const;

const PROTOCOL_NAMES = new Map(Object.entries(IpProtocol).map(([name, number]) => [number as number, name]));

/** `tcp`, `udp` and so on, or the number where we know no name. */
export function protocolName(protocol: number): string {
  return PROTOCOL_NAMES.get(protocol) ?? String(protocol);
}

// RFC 9293, section 3.1.
export const TcpFlag = { fin: 0x01, syn: 0x02, rst: 0x04, ack: 0x10 } as const;
export const Fragment = { none: 0, first: 1, later: 2 } as const;

/** Where the two addresses stand in `Packet.addresses`. */
export const SOURCE = 0;
export const DESTINATION = ADDRESS_WORDS;

/** Layout of `Packet.circuit`: what tells two homes with the same addresses apart. */
export const Circuit = { vlans: 0, pppoeSession: 1, tunnelId: 2, tunnelEnds: 3, words: 11 } as const;
/** `Packet.datagram` is both addresses, the identification, and the circuit as far as it was decoded. */
export const DATAGRAM_ID = 2 * ADDRESS_WORDS;
export const DATAGRAM_WORDS = DATAGRAM_ID + 1 + Circuit.words;

/** The innermost IP packet of a frame. It is filled again and again, and valid only as long as its frame's bytes. */
export class Packet {
  readonly addresses = new Int32Array(2 * ADDRESS_WORDS);
  /** All zero unless `onCircuit`. */
  readonly circuit = new Int32Array(Circuit.words);
  onCircuit = false;
  /** A tunnel's own checksum covers this packet's bytes. */
  inChecksummedTunnel = false;
  /** Names the fragmented datagram, which may be a tunnel's outer one. Valid if `fragment` is set. */
  readonly datagram = new Int32Array(DATAGRAM_WORDS);
  fragment: number = Fragment.none;

  /** The frame's buffer, into which the offsets below point. */
  bytes: Buffer = Buffer.alloc(0);
  view: DataView = new DataView(new ArrayBuffer(0));
  /** Microseconds since the Unix epoch. */
  time = 0;

  protocol = 0;
  ipStart = 0;
  /** From the IP header: it ignores padding, trailers and the snap length. */
  ipLength = 0;
  /** The identification, with a fragment's offset above it. Unfragmented IPv6 has none. */
  ipId = 0;
  transportStart = 0;
  sourcePort = 0;
  destinationPort = 0;
  tcpFlags = 0;
  tcpSequence = 0;

  payloadStart = 0;
  /** On the wire. The captured part ends at `capturedEnd`. */
  payloadLength = 0;
  capturedEnd = 0;
}

/** A longer IP packet is several that offload has merged. */
export const ETHERNET_MTU = 1500;
