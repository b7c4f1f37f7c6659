// Builds packets and capture files for tests.
import ipaddr from 'ipaddr.js';
import { pcapFileHeader, pcapRecord } from './capture/pcap.ts';
import { LinkType } from './decode/link-types.ts';
import { IpProtocol } from './decode/packet.ts';

export type Bytes = Uint8Array | number[] | string;

export function bytes(...parts: Bytes[]): Buffer {
  return Buffer.concat(
    parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'latin1') : Buffer.from(part))),
  );
}

export const u16 = (value: number): number[] => [(value >>> 8) & 0xff, value & 0xff];
export const u32 = (value: number): number[] => [...u16(value >>> 16), ...u16(value)];
export const zeros = (count: number): Buffer => Buffer.alloc(count);
export const addressBytes = (address: string): number[] => ipaddr.parse(address).toByteArray();

export interface IpOptions {
  id?: number;
  ttl?: number;
  /** The IPv4 flags and fragment offset. */
  fragment?: number;
}

export function ip(
  source: string,
  destination: string,
  protocol: number,
  payload: Buffer,
  options: IpOptions = {},
): Buffer {
  const { id = 0, ttl = 64, fragment = 0 } = options;
  const addresses = bytes(addressBytes(source), addressBytes(destination));
  if (source.includes(':')) return bytes([0x60, 0, 0, 0], u16(payload.length), [protocol, ttl], addresses, payload);
  return bytes([0x45, 0], u16(20 + payload.length), u16(id), u16(fragment), [ttl, protocol, 0, 0], addresses, payload);
}

export function udp(sourcePort: number, destinationPort: number, payload: Bytes): Buffer {
  return bytes(u16(sourcePort), u16(destinationPort), u16(8 + payload.length), zeros(2), payload);
}

export interface TcpFields {
  sequence: number;
  flags: number;
  maxSegment?: number;
}

export function tcp(sourcePort: number, destinationPort: number, fields: TcpFields, payload: Bytes = []): Buffer {
  const options = fields.maxSegment ? [2, 4, ...u16(fields.maxSegment)] : [];
  const offsetAndFlags = [(20 + options.length) << 2, fields.flags];
  return bytes(
    u16(sourcePort),
    u16(destinationPort),
    u32(fields.sequence),
    zeros(4),
    offsetAndFlags,
    zeros(6),
    options,
    payload,
  );
}

export function etherTypeOf(packet: Buffer): number[] {
  return u16(packet[0] >> 4 === 6 ? 0x86dd : 0x0800);
}

export function ethernet(packet: Buffer, ...vlans: number[]): Buffer {
  return bytes(zeros(12), ...vlans.map((id) => [...u16(0x8100), ...u16(id)]), etherTypeOf(packet), packet);
}

export interface TimedFrame {
  time: number;
  frame: Buffer;
}

export function pcap(
  frames: readonly TimedFrame[],
  linkType: number = LinkType.raw,
  snapLength: number = Infinity,
): Buffer {
  const records = frames.map(({ time, frame }) => pcapRecord(time, frame.subarray(0, snapLength), frame.length));
  return Buffer.concat([pcapFileHeader(linkType), ...records]);
}

/** A big-endian pcapng block. */
export function pcapngBlock(type: number, ...body: Bytes[]): Buffer {
  const content = bytes(...body);
  const padding = zeros(-content.length & 3);
  const size = u32(12 + content.length + padding.length);
  return bytes(u32(type), size, content, padding, size);
}

/** A big-endian section with one interface, which counts nanoseconds. */
export function pcapng(frames: readonly TimedFrame[], linkType: number = LinkType.raw): Buffer {
  const packets = frames.map(({ time, frame }) => {
    const ticks = zeros(8);
    ticks.writeBigUInt64BE(BigInt(time) * 1000n + 999n);
    return pcapngBlock(6, u32(0), ticks, u32(frame.length), u32(frame.length), frame);
  });
  return Buffer.concat([
    pcapngBlock(0x0a0d0d0a, u32(0x1a2b3c4d), u16(1), u16(0), Buffer.alloc(8, 0xff)),
    pcapngBlock(1, u16(linkType), zeros(6), u16(9), u16(1), [9]),
    ...packets,
  ]);
}

export const TEST_EPOCH = Date.UTC(2027, 0, 1) * 1000;

/** Packets in the order given, 10 ms apart. */
export function spaced(frames: readonly Buffer[], start: number = TEST_EPOCH): TimedFrame[] {
  return frames.map((frame, index) => ({ time: start + index * 10_000, frame }));
}

/** The IP packets of one connection, with sequence numbers kept in step. */
export class Conversation {
  private readonly ends: [address: string, port: number][];
  private readonly sequences: number[];
  private id = 0;

  constructor(client: string, clientPort: number, server: string, serverPort: number, initialSequence: number = 1000) {
    this.ends = [
      [client, clientPort],
      [server, serverPort],
    ];
    this.sequences = [initialSequence, ~initialSequence];
  }

  handshake(maxSegment?: number): Buffer[] {
    return [this.segment(0, 0x02, [], maxSegment), this.segment(1, 0x12, [], maxSegment), this.segment(0, 0x10, [])];
  }

  up(payload: Bytes): Buffer {
    return this.segment(0, 0x18, payload);
  }

  down(payload: Bytes): Buffer {
    return this.segment(1, 0x18, payload);
  }

  close(): Buffer[] {
    return [this.segment(0, 0x11, []), this.segment(1, 0x11, [])];
  }

  datagramUp(payload: Bytes): Buffer {
    return this.packet(0, IpProtocol.udp, udp(this.ends[0][1], this.ends[1][1], payload));
  }

  datagramDown(payload: Bytes): Buffer {
    return this.packet(1, IpProtocol.udp, udp(this.ends[1][1], this.ends[0][1], payload));
  }

  private segment(side: number, flags: number, payload: Bytes, maxSegment?: number): Buffer {
    const fields = { sequence: this.sequences[side], flags, maxSegment };
    // SYN and FIN each take a sequence number.
    this.sequences[side] += payload.length + (flags & 0x03 ? 1 : 0);
    return this.packet(side, IpProtocol.tcp, tcp(this.ends[side][1], this.ends[1 - side][1], fields, payload));
  }

  private packet(side: number, protocol: number, payload: Buffer): Buffer {
    return ip(this.ends[side][0], this.ends[1 - side][0], protocol, payload, { id: ++this.id });
  }
}
