import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { FlowsieveError } from '@flowsieve/errors';

/** Bytes read into the caller's buffer, because a fresh buffer for each chunk costs more than parsing it. */
export interface ByteSource {
  /** Reads up to `length` bytes, and returns how many. Only the end gives 0. */
  read(target: Buffer, offset: number, length: number): Promise<number>;
  close(): Promise<void>;
}

/** Small enough to still be in the processor's cache when it is parsed. */
export const CHUNK_BYTES = 128 << 10;

export function streamSource(stream: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): ByteSource {
  const chunks = Symbol.asyncIterator in stream ? stream[Symbol.asyncIterator]() : stream[Symbol.iterator]();
  let pending: Uint8Array = new Uint8Array();
  return {
    async read(target, offset, length) {
      while (pending.length === 0) {
        const next = await chunks.next();
        if (next.done) return 0;
        pending = next.value;
      }
      const taken = pending.subarray(0, length);
      target.set(taken, offset);
      pending = pending.subarray(taken.length);
      return taken.length;
    },
    async close() {
      await chunks.return?.();
    },
  };
}

export const GZIP_MAGIC: Buffer = Buffer.of(0x1f, 0x8b);

export function isGzip(head: Buffer): boolean {
  return GZIP_MAGIC.equals(head.subarray(0, GZIP_MAGIC.length));
}

export interface GunzipSource extends ByteSource {
  /** The compressed stream ended early. Everything before that point was delivered. */
  cutOff: boolean;
}

/** Inflates `head`, which was already taken from `source`, and then the rest. */
export function gunzipSource(head: Buffer, source: ByteSource): GunzipSource {
  async function* compressed(): AsyncGenerator<Buffer> {
    for (let chunk = head; chunk.length > 0;) {
      yield chunk;
      chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      chunk = chunk.subarray(0, await source.read(chunk, 0, CHUNK_BYTES));
    }
  }
  async function* inflated(): AsyncGenerator<Buffer> {
    // Without a high-water mark, no inflated bytes wait in the stream to be discarded by an error.
    const options = { chunkSize: CHUNK_BYTES, highWaterMark: 0 };
    try {
      yield* pipeline(compressed, createGunzip(options), () => undefined);
    } catch (error) {
      const { code, message } = error as NodeJS.ErrnoException;
      if (code === 'Z_BUF_ERROR') result.cutOff = true;
      else throw new FlowsieveError('bad-input', `damaged gzip data: ${message}`, error);
    }
  }
  const result: GunzipSource = { ...streamSource(inflated()), cutOff: false };
  return result;
}
