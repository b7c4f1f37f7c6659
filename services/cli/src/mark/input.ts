import { fstatSync, readSync, type Stats } from 'node:fs';
import { type FileHandle, open, writeFile } from 'node:fs/promises';
import type { ByteSource } from '@flowsieve/packets';
import { openScratchFile } from './scratch-file.ts';

/** A capture that gives the same bytes each time that it is read, even if it is a pipe or still growing. */
export interface RereadableInput {
  /** Of the file or pipe that the user named. */
  stats: Stats;
  /** `onProgress` takes the share that has been read. */
  source(onProgress: (fraction: number) => void): ByteSource;
  close(): Promise<void>;
}

export async function openInput(path: string): Promise<RereadableInput> {
  const named = path === '-' ? undefined : await open(path);
  const stats = fstatSync(named?.fd ?? process.stdin.fd);
  const file = named && stats.isFile() ? named : await spool(named?.createReadStream() ?? process.stdin);
  const { size } = await file.stat();
  return {
    stats,
    source(onProgress) {
      let position = 0;
      return {
        read(target, offset, length) {
          const added = readSync(file.fd, target, offset, Math.min(length, size - position), position);
          position += added;
          onProgress(position / size);
          return Promise.resolve(added);
        },
        close: () => Promise.resolve(),
      };
    },
    close: () => file.close(),
  };
}

async function spool(stream: AsyncIterable<Buffer>): Promise<FileHandle> {
  const file = await openScratchFile();
  await writeFile(file, stream);
  return file;
}
