/** One captured frame. A reader refills the same object, so nothing in it outlives the callback. */
export class Frame {
  readonly bytes: Buffer;
  readonly view: DataView;
  /** The captured bytes are `bytes[start..end)`. */
  start = 0;
  end = 0;
  /** Length on the wire, which a snap length makes larger than `end - start`. */
  wireLength = 0;
  linkType = 0;
  /** Microseconds since the Unix epoch. */
  time = 0;

  constructor(bytes: Buffer) {
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }
}

/** Lets a decoder read a fixed header first and check its bounds afterwards. */
export const SLACK_BYTES = 256;

/** A copy that outlives the callback. */
export function copyFrame({ bytes, start, end, wireLength, linkType, time }: Frame): Frame {
  const copy = new Frame(Buffer.concat([bytes.subarray(start, end)], end - start + SLACK_BYTES));
  return Object.assign(copy, { end: end - start, wireLength, linkType, time });
}

export type FrameHandler = (frame: Frame) => void;

/** A capture file format. It reads from the buffer of the frame that it was given. */
export interface RecordParser {
  /**
   * Handles every whole record in the first `length` bytes, and returns how many bytes those took.
   * `fileOffset` is where the buffer starts in the file, for messages.
   */
  parse(length: number, fileOffset: number): number;
  /** Raises what had to wait until all readable frames were delivered. */
  finish?(): void;
}

/** Twice the largest packet that Linux's BIG TCP builds. */
export const MAX_FRAME_BYTES = 1 << 20;
/** pcapng blocks of names or secrets outgrow any frame. */
export const MAX_BLOCK_BYTES = 16 << 20;
export const MICROSECONDS_PER_SECOND = 1e6;
