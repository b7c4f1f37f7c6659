import { stat } from 'node:fs/promises';
import { namingFile } from '@flowsieve/errors';
import { type ByteSource, type CaptureEnd, fileSource, streamSource } from '@flowsieve/packets';
import { byteSize } from '@flowsieve/export';
import type { Progress } from './progress.ts';
import { note, reportError } from './terminal.ts';

const STANDARD_INPUT = '-';

/**
 * Reads each capture in turn, with progress. A bad one is reported and the rest are still read.
 * Returns how many were read without an error.
 */
export async function forEachCapture(
  paths: readonly string[],
  progress: Progress,
  read: (path: string, source: ByteSource) => Promise<CaptureEnd>,
): Promise<number> {
  const sizes = await Promise.all(
    paths.map((path) =>
      stat(path).then(
        ({ size }) => size,
        () => 0,
      ),
    ),
  );
  const totalBytes = sizes.reduce((sum, size) => sum + size, 0);
  let bytesRead = 0;
  let goodCaptures = 0;
  const counted = (source: ByteSource): ByteSource => ({
    async read(target, offset, length) {
      const added = await source.read(target, offset, length);
      bytesRead += added;
      // A pipe has no size to measure against.
      if (bytesRead <= totalBytes) progress.update(bytesRead / totalBytes, `of ${byteSize(totalBytes)}`);
      return added;
    },
    close: () => source.close(),
  });

  for (const path of paths) {
    const name = path === STANDARD_INPUT ? 'standard input' : path;
    try {
      const { cutOffAt } = await namingFile(name, async () =>
        read(path, counted(path === STANDARD_INPUT ? streamSource(process.stdin) : await fileSource(path))),
      );
      goodCaptures++;
      if (cutOffAt === undefined) continue;
      progress.clear();
      note(`${name}: warning: cut off at byte ${cutOffAt}; every whole packet before it was read`);
    } catch (error) {
      progress.clear();
      reportError(error);
    }
  }
  progress.clear();
  return goodCaptures;
}
