import { FlowsieveError } from '@flowsieve/errors';
import { isSupportedLinkType, unsupportedLinkType } from '../decode/link-types.ts';
import {
  type Frame,
  type FrameHandler,
  MAX_BLOCK_BYTES,
  MAX_FRAME_BYTES,
  MICROSECONDS_PER_SECOND,
  type RecordParser,
} from './frame.ts';

// draft-ietf-opsawg-pcapng, sections 3 and 4.
const SECTION_BLOCK = 0x0a0d0d0a;
const INTERFACE_BLOCK = 1;
const OBSOLETE_PACKET_BLOCK = 2;
const SIMPLE_PACKET_BLOCK = 3;
const ENHANCED_PACKET_BLOCK = 6;
const BYTE_ORDER_MAGIC = 0x1a2b3c4d;
const BLOCK_HEADER_BYTES = 8;
const BLOCK_TRAILER_BYTES = 4;
const MIN_BLOCK_BYTES = BLOCK_HEADER_BYTES + BLOCK_TRAILER_BYTES;
const INTERFACE_OPTIONS = 8;
const OPTION_TIME_RESOLUTION = 9;
const OPTION_TIME_OFFSET = 14;
const PACKET_TIME_HIGH = 4;
const PACKET_TIME_LOW = 8;
const PACKET_CAPTURED_LENGTH = 12;
const PACKET_WIRE_LENGTH = 16;
const PACKET_DATA = 20;
/** The obsolete packet block can name no more, and no capture has as many. */
const MAX_INTERFACES = 65_536;

interface Interface {
  linkType: number;
  supported: boolean;
  snapLength: number;
  ticksPerMicrosecond: number;
  timeOffset: number;
}

export function isPcapng(view: DataView): boolean {
  return view.getUint32(0) === SECTION_BLOCK;
}

export class PcapngParser implements RecordParser {
  private readonly frame: Frame;
  private readonly onFrame: FrameHandler;
  private littleEndian = true;
  private interfaces: Interface[] = [];
  private skippedLinkType: number | undefined;
  private fileOffset = 0;

  constructor(frame: Frame, onFrame: FrameHandler) {
    this.frame = frame;
    this.onFrame = onFrame;
  }

  parse(length: number, fileOffset: number): number {
    const { view } = this.frame;
    this.fileOffset = fileOffset;
    let at = 0;
    while (at + MIN_BLOCK_BYTES <= length) {
      const body = at + BLOCK_HEADER_BYTES;
      const type = view.getUint32(at, this.littleEndian);
      if (type === SECTION_BLOCK) this.startSection(body);
      const size = view.getUint32(at + 4, this.littleEndian);
      if (size < MIN_BLOCK_BYTES || size > MAX_BLOCK_BYTES || size % 4 !== 0) {
        throw this.damaged(body, `claims ${size} bytes, not a multiple of 4 from 12 to ${MAX_BLOCK_BYTES}`);
      }
      if (at + size > length) break;
      const end = at + size - BLOCK_TRAILER_BYTES;
      if (type === ENHANCED_PACKET_BLOCK) this.readPacket(body, end, view.getUint32(body, this.littleEndian));
      else if (type === OBSOLETE_PACKET_BLOCK) this.readPacket(body, end, view.getUint16(body, this.littleEndian));
      else if (type === SIMPLE_PACKET_BLOCK) this.readSimplePacket(body, end);
      else if (type === INTERFACE_BLOCK) this.readInterface(body, end);
      at += size;
    }
    return at;
  }

  /** One unreadable interface must not hide the packets of the others. */
  finish(): void {
    if (this.skippedLinkType !== undefined) throw unsupportedLinkType(this.skippedLinkType);
  }

  private startSection(body: number): void {
    const { view } = this.frame;
    this.littleEndian = view.getUint32(body, true) === BYTE_ORDER_MAGIC;
    if (view.getUint32(body, this.littleEndian) !== BYTE_ORDER_MAGIC) throw this.damaged(body, 'has no byte order');
    this.interfaces = [];
  }

  private readInterface(body: number, end: number): void {
    const { view } = this.frame;
    const { littleEndian } = this;
    if (body + INTERFACE_OPTIONS > end) throw this.damaged(body, 'is too short for an interface');
    if (this.interfaces.length === MAX_INTERFACES) throw this.damaged(body, `is past ${MAX_INTERFACES} interfaces`);
    let ticksPerSecond = MICROSECONDS_PER_SECOND;
    let timeOffset = 0;
    for (let at = body + INTERFACE_OPTIONS; at + 4 <= end;) {
      const code = view.getUint16(at, littleEndian);
      const size = view.getUint16(at + 2, littleEndian);
      at += 4;
      if (at + size > end) break;
      if (code === OPTION_TIME_RESOLUTION && size === 1) {
        const resolution = view.getUint8(at);
        ticksPerSecond = (resolution & 0x80 ? 2 : 10) ** (resolution & 0x7f);
      } else if (code === OPTION_TIME_OFFSET && size === 8) {
        timeOffset = Number(view.getBigInt64(at, littleEndian)) * MICROSECONDS_PER_SECOND;
      }
      at += (size + 3) & ~3;
    }
    const linkType = view.getUint16(body, littleEndian);
    this.interfaces.push({
      linkType,
      supported: isSupportedLinkType(linkType),
      snapLength: view.getUint32(body + 4, littleEndian) || MAX_FRAME_BYTES,
      ticksPerMicrosecond: ticksPerSecond / MICROSECONDS_PER_SECOND,
      timeOffset,
    });
  }

  private readPacket(body: number, end: number, interfaceId: number): void {
    const { frame, littleEndian } = this;
    const { view } = frame;
    if (body + PACKET_DATA > end) throw this.damaged(body, 'is too short for a packet');
    const source = this.interfaceOf(body, interfaceId);
    const captured = view.getUint32(body + PACKET_CAPTURED_LENGTH, littleEndian);
    if (body + PACKET_DATA + captured > end) throw this.damaged(body, `is too short for its ${captured}-byte packet`);
    // Nanosecond counts are past a double's precision, so the high word is divided on its own.
    const high = view.getUint32(body + PACKET_TIME_HIGH, littleEndian) * 2 ** 32;
    const remainder = source.ticksPerMicrosecond > 1 ? high % source.ticksPerMicrosecond : 0;
    const low = view.getUint32(body + PACKET_TIME_LOW, littleEndian) + remainder;
    const time =
      Math.round((high - remainder) / source.ticksPerMicrosecond) + Math.floor(low / source.ticksPerMicrosecond);
    frame.time = Math.max(0, Math.min(time + source.timeOffset, Number.MAX_SAFE_INTEGER));
    this.deliver(source, body + PACKET_DATA, captured, view.getUint32(body + PACKET_WIRE_LENGTH, littleEndian));
  }

  /** A simple packet has no time of its own, so it keeps that of the packet before it. */
  private readSimplePacket(body: number, end: number): void {
    if (body + 4 > end) throw this.damaged(body, 'is too short for a packet');
    const source = this.interfaceOf(body, 0);
    const wireLength = this.frame.view.getUint32(body, this.littleEndian);
    this.deliver(source, body + 4, Math.min(wireLength, source.snapLength, end - body - 4), wireLength);
  }

  private interfaceOf(body: number, id: number): Interface {
    if (id >= this.interfaces.length) throw this.damaged(body, `names interface ${id}, which was not described`);
    return this.interfaces[id];
  }

  private deliver(source: Interface, start: number, captured: number, wireLength: number): void {
    if (!source.supported) {
      this.skippedLinkType = source.linkType;
      return;
    }
    const { frame } = this;
    frame.linkType = source.linkType;
    frame.start = start;
    frame.end = start + captured;
    frame.wireLength = Math.max(captured, Math.min(wireLength, MAX_FRAME_BYTES));
    this.onFrame(frame);
  }

  private damaged(body: number, cause: string): FlowsieveError {
    const offset = this.fileOffset + body - BLOCK_HEADER_BYTES;
    return new FlowsieveError('bad-input', `damaged: the block at byte ${offset} ${cause}`);
  }
}
