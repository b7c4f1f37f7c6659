import { FlowsieveError } from '@flowsieve/errors';
import { type ByteSource, CHUNK_BYTES, type GunzipSource, gunzipSource, isGzip } from './byte-source.ts';
import { Frame, type FrameHandler, MAX_BLOCK_BYTES, type RecordParser, SLACK_BYTES } from './frame.ts';
import { isPcap, PcapParser } from './pcap.ts';
import { isPcapng, PcapngParser } from './pcapng.ts';

const MAGIC_BYTES = 4;

export interface CaptureEnd {
  /** Where the first incomplete record starts, if the capture ends early. */
  cutOffAt?: number;
}

/** Reads pcap or pcapng, gzipped or not, as a stream. One reader serves many captures, one at a time. */
export class CaptureReader {
  // Pages that are never written are never committed, so only a huge block makes this real memory.
  private readonly frame = new Frame(Buffer.alloc(MAX_BLOCK_BYTES + CHUNK_BYTES + SLACK_BYTES));

  /** Frames' bytes stay until `afterChunk` has run, which is also where back-pressure applies. Closes `source`. */
  async read(source: ByteSource, onFrame: FrameHandler, afterChunk?: () => Promise<void> | void): Promise<CaptureEnd> {
    const { frame } = this;
    let gunzip: GunzipSource | undefined;
    try {
      let length = await this.readMagic(source);
      if (isGzip(frame.bytes.subarray(0, length))) {
        gunzip = gunzipSource(Buffer.from(frame.bytes.subarray(0, length)), source);
        length = await this.readMagic(gunzip);
      }
      const parser = this.parserFor(length, onFrame);
      let fileOffset = 0;
      for (let added = length; added > 0; length += added) {
        const used = parser.parse(length, fileOffset);
        await afterChunk?.();
        if (used > 0) frame.bytes.copyWithin(0, used, length);
        fileOffset += used;
        length -= used;
        added = await (gunzip ?? source).read(frame.bytes, length, CHUNK_BYTES);
      }
      if (fileOffset === 0) throw new FlowsieveError('bad-input', 'the capture ends inside its file header');
      parser.finish?.();
      return length > 0 || gunzip?.cutOff ? { cutOffAt: fileOffset } : {};
    } finally {
      await gunzip?.close();
      await source.close();
    }
  }

  private async readMagic(source: ByteSource): Promise<number> {
    let length = 0;
    for (let added = -1; added !== 0 && length < MAGIC_BYTES; length += added) {
      added = await source.read(this.frame.bytes, length, CHUNK_BYTES);
    }
    return length;
  }

  private parserFor(length: number, onFrame: FrameHandler): RecordParser {
    const { frame } = this;
    frame.time = 0;
    if (length === 0) throw new FlowsieveError('bad-input', 'empty, not a capture');
    if (length >= MAGIC_BYTES && isPcap(frame.view)) return new PcapParser(frame, onFrame);
    if (length >= MAGIC_BYTES && isPcapng(frame.view)) return new PcapngParser(frame, onFrame);
    throw new FlowsieveError('bad-input', 'not a capture: expected pcap or pcapng, plain or gzipped');
  }
}
