import { type ByteSource, CHUNK_BYTES, gunzipSource, GZIP_MAGIC, isGzip } from './byte-source.ts';
import type { FrameHandler } from './frame.ts';
import { CaptureReader } from './read-capture.ts';

/**
 * Copies a capture byte for byte, inflated, but for what `edit` changes in place in each frame. Blocks that we do not
 * understand and a cut-off end are copied too. `write` may keep what it is given.
 */
export async function editCapture(
  source: ByteSource,
  edit: FrameHandler,
  write: (bytes: Buffer) => Promise<void>,
): Promise<void> {
  const plain = await inflatedIfGzip(source);
  let filled: Buffer = Buffer.alloc(0);
  let edited: Buffer = filled;
  // The reader has dropped what it parsed before it reads on, and `offset` is how much it has kept.
  const watched: ByteSource = {
    async read(target, offset, length) {
      const added = await plain.read(target, offset, length);
      await write(added === 0 ? edited : edited.subarray(0, Math.max(0, edited.length - offset)));
      filled = target.subarray(0, offset + added);
      return added;
    },
    async close() {
      await plain.close();
      await source.close();
    },
  };
  await new CaptureReader().read(watched, edit, () => {
    edited = Buffer.from(filled);
  });
}

async function inflatedIfGzip(source: ByteSource): Promise<ByteSource> {
  const chunk = Buffer.alloc(CHUNK_BYTES);
  let length = 0;
  for (let added = -1; added !== 0 && length < GZIP_MAGIC.length; length += added) {
    added = await source.read(chunk, length, CHUNK_BYTES - length);
  }
  let head = chunk.subarray(0, length);
  if (isGzip(head)) return gunzipSource(head, source);
  return {
    read(target, offset, wanted) {
      if (head.length === 0) return source.read(target, offset, wanted);
      const copied = head.copy(target, offset, 0, wanted);
      head = head.subarray(copied);
      return Promise.resolve(copied);
    },
    close: () => Promise.resolve(),
  };
}
