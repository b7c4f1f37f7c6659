/** Over ten times a post-quantum ClientHello, and twice the request head that web servers accept. */
export const MAX_HELLO_BYTES = 32 << 10;
/** Charged for each piece, so that many tiny ones cannot outgrow the limit. */
const PIECE_OVERHEAD_BYTES = 64;

interface Piece {
  offset: number;
  bytes: Buffer;
}

/** Pieces of the start of a stream, which may come in any order and overlap. */
export class Reassembly {
  /** What the pieces cost in memory. */
  size = 0;
  private readonly pieces: Piece[] = [];

  /** Copies the piece, or drops it if the limit is reached. */
  add(offset: number, bytes: Buffer): void {
    const size = this.size + bytes.length + PIECE_OVERHEAD_BYTES;
    if (size > MAX_HELLO_BYTES) return;
    this.size = size;
    this.pieces.push({ offset, bytes: Buffer.from(bytes) });
  }

  /** The bytes from `start` up to the first gap. */
  contiguousFrom(start: number): Buffer {
    const parts: Buffer[] = [];
    let next = start;
    for (const { offset, bytes } of this.pieces.sort((a, b) => a.offset - b.offset)) {
      if (offset > next) break;
      if (offset + bytes.length <= next) continue;
      parts.push(bytes.subarray(next - offset));
      next = offset + bytes.length;
    }
    return Buffer.concat(parts);
  }
}
