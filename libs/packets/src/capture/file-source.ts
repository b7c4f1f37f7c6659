import { constants, fstatSync, openSync, readSync, statSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { FlowsieveError } from '@flowsieve/errors';
import { type ByteSource, streamSource } from './byte-source.ts';
import { pipeSource } from './pipe-source.ts';

const STANDARD_INPUT = 0;

export async function fileSource(path: string): Promise<ByteSource> {
  // Without the flag, opening would wait for a writer.
  if (statSync(path).isFIFO()) return pipeSource(openSync(path, constants.O_RDONLY | constants.O_NONBLOCK));
  const file = await open(path);
  return {
    // A file never makes us wait long, and a trip through the thread pool costs more than the read.
    read: (target, offset, length) =>
      new Promise((resolve) => {
        resolve(readSync(file.fd, target, offset, length, null));
      }),
    close: () => file.close(),
  };
}

export function standardInputSource(): ByteSource {
  const kind = fstatSync(STANDARD_INPUT);
  if (kind.isFIFO() || kind.isSocket()) return pipeSource(STANDARD_INPUT);
  if (process.stdin.isTTY) throw new FlowsieveError('bad-usage', 'it is a terminal; pipe a capture in');
  return streamSource(process.stdin);
}
