import { createHash } from 'node:crypto';
import { mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { FlowsieveError, namingFile } from '@flowsieve/errors';

/** Names the layout: a SHA-256, and then the protobuf message that it covers. */
const SUFFIX = '.v1.bin';
const CHECKSUM_BYTES = 32;

/** Files that survive a power cut. The cache is only a help, so its failures are reported and never thrown. */
export class DiskCache {
  private readonly directory: string;
  private readonly onProblem: (error: Error) => void;
  private writes: Promise<void> = Promise.resolve();

  constructor(directory: string, onProblem: (error: Error) => void) {
    this.directory = directory;
    this.onProblem = onProblem;
  }

  async read(name: string): Promise<Buffer | undefined> {
    const path = join(this.directory, name + SUFFIX);
    try {
      const bytes = await readFile(path);
      const content = bytes.subarray(CHECKSUM_BYTES);
      if (checksum(content).equals(bytes.subarray(0, CHECKSUM_BYTES))) return content;
      throw new FlowsieveError('bad-input', `${path}: damaged, and so ignored`);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') this.onProblem(error as Error);
      return undefined;
    }
  }

  write(name: string, content: Uint8Array): void {
    const path = join(this.directory, name + SUFFIX);
    this.enqueue(async () => {
      await mkdir(this.directory, { recursive: true, mode: 0o700 });
      await writeFile(`${path}.new`, Buffer.concat([checksum(content), content]), { flush: true });
      await rename(`${path}.new`, path);
    });
  }

  remove(isStale: (name: string) => boolean): void {
    this.enqueue(async () => {
      const stale = (await readdir(this.directory)).filter((name) => name.includes(SUFFIX) && isStale(name));
      for (const name of stale) await rm(join(this.directory, name), { force: true });
    });
  }

  /** Waits until all that was asked for is on disk. */
  flush(): Promise<void> {
    return this.writes;
  }

  /** Changes happen in order, so that no file outlives or precedes one that it relies on. */
  private enqueue(change: () => Promise<void>): void {
    this.writes = this.writes.then(() => namingFile(this.directory, change)).catch(this.onProblem);
  }
}

function checksum(content: Uint8Array): Buffer {
  return createHash('sha256').update(content).digest();
}
