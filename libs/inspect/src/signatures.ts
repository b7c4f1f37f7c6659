import type { Protocol } from '@flowsieve/catalog';
import { IpProtocol, type Packet, Rtp, Stun } from '@flowsieve/packets';
import { DNS_HEADER_BYTES } from './dns.ts';
import { Prefixes } from './prefix.ts';
import { initialVersion } from './quic.ts';

export const DNS_PORT = 53;
const ZOOM_MEDIA_PORT = 8801;
/** ITU-T H.222.0, section 2.4.3.2. */
const TransportStream = { packetBytes: 188, sync: 0x47, leastPackets: 3 } as const;

const BY_IP_PROTOCOL = new Map<number, Protocol>([
  [IpProtocol.icmp, 'icmp'],
  [IpProtocol.icmpv6, 'icmp'],
  [IpProtocol.igmp, 'igmp'],
  [IpProtocol.esp, 'ipsec'],
]);

function byPort(ports: Partial<Record<Protocol, number[]>>): (port: number) => Protocol | undefined {
  const names = Object.keys(ports) as Protocol[];
  const table = new Uint8Array(1 << 16).fill(names.length);
  for (const [index, name] of names.entries()) for (const port of ports[name] ?? []) table[port] = index;
  const protocols = [...names, undefined];
  return (port) => protocols[table[port]];
}

// Ports that IANA gave to one protocol, and that nothing else in a home uses.
const byUdpPort = byPort({
  dns: [DNS_PORT],
  dhcp: [67, 68, 546, 547],
  ntp: [123],
  netbios: [137, 138],
  ipsec: [500, 4500],
  openvpn: [1194],
  ssdp: [1900],
  mdns: [5353],
  llmnr: [5355],
});
const byTcpPort = byPort({
  ftp: [21, 990],
  smtp: [25, 465, 587],
  dns: [DNS_PORT],
  pop3: [110, 995],
  imap: [143, 993],
});

const SIP_STARTS = ['SIP/2.0 ', 'INVITE sip', 'REGISTER sip', 'OPTIONS sip'];
const WHATSAPP_PROLOGUES = [1, 2, 3, 4, 5, 6, 7].flatMap((major) =>
  [0, 1, 2, 3, 4, 5].map((minor) => `WA${String.fromCharCode(major, minor)}`),
);
const TCP_STARTS = new Prefixes<Protocol>([
  ['ssh', ['SSH-2.0-']],
  ['bittorrent', ['\x13BitTorrent prot']],
  ['rtsp', ['RTSP/1.0 ', 'OPTIONS rtsp', 'DESCRIBE rtsp']],
  ['sip', SIP_STARTS],
  // The routing header, or the Noise prologue with a protocol version.
  ['whatsapp', ['ED\x00\x01', ...WHATSAPP_PROLOGUES]],
]);
const UDP_STARTS = new Prefixes<Protocol>([
  ['ssdp', ['M-SEARCH * ', 'NOTIFY * ', 'HTTP/1.1 200 OK']],
  ['sip', SIP_STARTS],
  // BEP 5: a query and a reply of the distributed hash table.
  ['bittorrent', ['d1:ad2:id20:', 'd1:rd2:id20:']],
]);

/** For IP protocols without ports. */
export function recogniseIpProtocol(ipProtocol: number): Protocol | undefined {
  return ipProtocol === IpProtocol.tcp || ipProtocol === IpProtocol.udp ? undefined : BY_IP_PROTOCOL.get(ipProtocol);
}

/** What one TCP or UDP packet with payload proves on its own. */
export function recognisePacket(packet: Packet, serverPort: number): Protocol | undefined {
  const isTcp = packet.protocol === IpProtocol.tcp;
  const usual = isTcp ? byTcpPort(serverPort) : byUdpPort(serverPort);
  // Tunnels hide on the ports of DNS and NTP, so those must look the part. Over TCP, a length may come first.
  if (usual === 'dns' ? isDns(packet, 0) || (isTcp && isDns(packet, 2)) : usual === 'ntp' ? isNtp(packet) : usual)
    return usual;
  return isTcp ? recogniseTcp(packet) : recogniseUdp(packet, serverPort);
}

function recogniseTcp(packet: Packet): Protocol | undefined {
  const { bytes, view, payloadStart: start, capturedEnd: end } = packet;
  // RFC 4571 puts a length before each message.
  if (isStun(view, start, end) || isStun(view, start + 2, end)) return 'stun';
  return start < end ? TCP_STARTS.find(bytes, start, end) : undefined;
}

function recogniseUdp(packet: Packet, serverPort: number): Protocol | undefined {
  const { bytes, view, payloadStart: start, capturedEnd: end, payloadLength: length } = packet;
  if (start + 4 > end) return undefined;
  const word = view.getUint32(start);
  if (isStun(view, start, end)) return 'stun';
  if (initialVersion(bytes, start, end)) return 'quic';
  if ((word === 0x01000000 && length === 148) || (word === 0x02000000 && length === 92)) return 'wireguard';
  if (word === 0x16fefd00 || word === 0x16feff00) return 'dtls';
  if ((word === 0x00010046 || word === 0x00020046) && length === 74) return 'discord-voice'; // its IP discovery
  if (isTransportStream(packet)) return 'mpeg-ts';
  if (serverPort === ZOOM_MEDIA_PORT && bytes[start] >= 1 && bytes[start] <= 5) return 'zoom-media';
  return UDP_STARTS.find(bytes, start, end);
}

/** RFC 8489, section 5. */
function isStun(view: DataView, start: number, end: number): boolean {
  return (
    start + Stun.cookieAt + 4 <= end &&
    view.getUint32(start + Stun.cookieAt) === Stun.cookie &&
    view.getUint8(start) < 0x40
  );
}

/** Television: MPEG packets of a fixed size, bare or after an RTP header (RFC 2250, section 2). */
function isTransportStream({ bytes, payloadStart, payloadLength, capturedEnd }: Packet): boolean {
  const { packetBytes, sync, leastPackets } = TransportStream;
  const headerBytes = payloadLength % packetBytes;
  if (headerBytes !== 0 && headerBytes !== Rtp.headerBytes) return false;
  let packets = 0;
  for (let at = payloadStart + headerBytes; at < capturedEnd; at += packetBytes, packets++)
    if (bytes[at] !== sync) return false;
  return packets >= leastPackets;
}

/** At most one question, and a believable number of answers. A header-only capture leaves just the port. */
function isDns({ view, payloadStart, payloadLength, capturedEnd }: Packet, offset: number): boolean {
  const start = payloadStart + offset;
  if (payloadLength < offset + DNS_HEADER_BYTES) return false;
  return start + 8 > capturedEnd || (view.getUint16(start + 4) <= 1 && view.getUint8(start + 6) === 0);
}

/** RFC 5905, section 7.3: at least 48 bytes, and version 1 to 4. */
function isNtp({ bytes, payloadStart, payloadLength, capturedEnd }: Packet): boolean {
  const version = payloadStart < capturedEnd ? (bytes[payloadStart] >> 3) & 7 : 4;
  return payloadLength >= 48 && version >= 1 && version <= 4;
}
