import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { namingFile } from '@flowsieve/errors';
import { type ByteSource, type CaptureEnd, fileSource, standardInputSource, stoppableSource } from '@flowsieve/packets';
import { byteSize } from '@flowsieve/export';
import type { Progress } from './progress.ts';
import { stopSignal } from './stop.ts';
import { note, reportError } from './terminal.ts';

const STANDARD_INPUT = '-';

export type ReadCapture = (name: string, source: ByteSource) => Promise<CaptureEnd>;

/**
 * Reads each capture in turn, with progress, until the command is stopped. A bad one is reported and the rest are
 * still read. `onProblem` hears what the user was told. Returns how many were read without an error.
 */
export async function forEachCapture(
  paths: readonly string[],
  progress: Progress,
  read: ReadCapture,
  onProblem?: (message: string) => void,
): Promise<number> {
  const files = await statsOf(paths);
  const totalBytes = totalSize(files);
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
  const isStopped = (): boolean => stopSignal.aborted;

  for (const [index, path] of paths.entries()) {
    if (isStopped()) break;
    const name = path === STANDARD_INPUT ? 'standard input' : path;
    try {
      const { cutOffAt } = await namingFile(name, () =>
        read(path, counted(stoppableSource(open(path), !files[index]?.isFile(), stopSignal))),
      );
      goodCaptures++;
      if (cutOffAt === undefined || isStopped()) continue;
      const message = `${name}: warning: cut off at byte ${cutOffAt}; every whole packet before it was read`;
      progress.clear();
      note(message);
      onProblem?.(message);
    } catch (error) {
      // A capture that was stopped before its header is not a bad one.
      if (isStopped()) break;
      progress.clear();
      reportError(error);
      onProblem?.((error as Error).message);
    }
  }
  progress.clear();
  return goodCaptures;
}

/** Undefined unless there are captures and all are regular files. */
export async function sizeOfFiles(paths: readonly string[]): Promise<number | undefined> {
  const files = await statsOf(paths);
  return files.length > 0 && files.every((file) => file?.isFile()) ? totalSize(files) : undefined;
}

function statsOf(paths: readonly string[]): Promise<(Stats | undefined)[]> {
  return Promise.all(
    paths.map(async (path) => (path === STANDARD_INPUT ? undefined : stat(path).catch(() => undefined))),
  );
}

function totalSize(files: readonly (Stats | undefined)[]): number {
  return files.reduce((sum, file) => sum + (file?.size ?? 0), 0);
}

async function open(path: string): Promise<ByteSource> {
  return path === STANDARD_INPUT ? standardInputSource() : fileSource(path);
}
