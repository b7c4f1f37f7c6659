import { FlowsieveError } from '@flowsieve/errors';
import { isSupportedLinkType, unsupportedLinkType } from '../decode/link-types.ts';
import { type Frame, type FrameHandler, MAX_FRAME_BYTES, MICROSECONDS_PER_SECOND, type RecordParser } from './frame.ts';

// draft-ietf-opsawg-pcap, sections 4 and 5.
const MAGIC_MICROSECONDS = 0xa1b2c3d4;
const MAGIC_NANOSECONDS = 0xa1b23c4d;
const FILE_HEADER_BYTES = 24;
const SNAP_LENGTH = 16;
const LINK_TYPE = 20;
const RECORD_HEADER_BYTES = 16;
const FRACTION = 4;
const CAPTURED_LENGTH = 8;
const WIRE_LENGTH = 12;

function isMagic(word: number): boolean {
  return word === MAGIC_MICROSECONDS || word === MAGIC_NANOSECONDS;
}

export function isPcap(view: DataView): boolean {
  return isMagic(view.getUint32(0, true)) || isMagic(view.getUint32(0, false));
}

export class PcapParser implements RecordParser {
  private readonly frame: Frame;
  private readonly onFrame: FrameHandler;
  private readonly littleEndian: boolean;
  private readonly nanoseconds: boolean;

  constructor(frame: Frame, onFrame: FrameHandler) {
    this.frame = frame;
    this.onFrame = onFrame;
    this.littleEndian = isMagic(frame.view.getUint32(0, true));
    this.nanoseconds = frame.view.getUint32(0, this.littleEndian) === MAGIC_NANOSECONDS;
  }

  parse(length: number, fileOffset: number): number {
    const { frame, littleEndian, nanoseconds, onFrame } = this;
    const { view } = frame;
    let at = 0;
    if (fileOffset === 0) {
      if (length < FILE_HEADER_BYTES) return 0;
      // The upper half says whether frames end in a checksum, which the IP length cuts off anyway.
      frame.linkType = view.getUint32(LINK_TYPE, littleEndian) & 0xffff;
      if (!isSupportedLinkType(frame.linkType)) throw unsupportedLinkType(frame.linkType);
      at = FILE_HEADER_BYTES;
    }
    while (at + RECORD_HEADER_BYTES <= length) {
      const captured = view.getUint32(at + CAPTURED_LENGTH, littleEndian);
      if (captured > MAX_FRAME_BYTES) throw oversizedRecord(captured, fileOffset + at);
      const end = at + RECORD_HEADER_BYTES + captured;
      if (end > length) break;
      const fraction = view.getUint32(at + FRACTION, littleEndian);
      frame.time =
        view.getUint32(at, littleEndian) * MICROSECONDS_PER_SECOND +
        (nanoseconds ? Math.floor(fraction / 1000) : fraction);
      frame.start = at + RECORD_HEADER_BYTES;
      frame.end = end;
      frame.wireLength = Math.max(captured, Math.min(view.getUint32(at + WIRE_LENGTH, littleEndian), MAX_FRAME_BYTES));
      onFrame(frame);
      at = end;
    }
    return at;
  }
}

function oversizedRecord(claimed: number, offset: number): FlowsieveError {
  return new FlowsieveError(
    'bad-input',
    `damaged: the record at byte ${offset} claims ${claimed} bytes, and a frame has at most ${MAX_FRAME_BYTES}`,
  );
}

/** The start of a little-endian pcap file with microsecond times. */
export function pcapFileHeader(linkType: number): Buffer {
  const header = Buffer.alloc(FILE_HEADER_BYTES);
  header.writeUInt32LE(MAGIC_MICROSECONDS, 0);
  header.writeUInt16LE(2, 4);
  header.writeUInt16LE(4, 6);
  header.writeUInt32LE(MAX_FRAME_BYTES / 4, SNAP_LENGTH);
  header.writeUInt32LE(linkType, LINK_TYPE);
  return header;
}

/** One record to follow `pcapFileHeader`. */
export function pcapRecord(time: number, bytes: Uint8Array, wireLength: number = bytes.length): Buffer {
  const record = Buffer.allocUnsafe(RECORD_HEADER_BYTES + bytes.length);
  record.writeUInt32LE(Math.floor(time / MICROSECONDS_PER_SECOND), 0);
  record.writeUInt32LE(time % MICROSECONDS_PER_SECOND, FRACTION);
  record.writeUInt32LE(bytes.length, CAPTURED_LENGTH);
  record.writeUInt32LE(wireLength, WIRE_LENGTH);
  record.set(bytes, RECORD_HEADER_BYTES);
  return record;
}
