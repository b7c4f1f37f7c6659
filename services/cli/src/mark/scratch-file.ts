import { randomUUID } from 'node:crypto';
import { type FileHandle, open, unlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { namingFile } from '@flowsieve/errors';

/** A file without a name, so that nobody else can read it and no crash leaves it behind. */
export function openScratchFile(): Promise<FileHandle> {
  return namingFile(tmpdir(), async () => {
    const path = join(tmpdir(), `flowsieve-${randomUUID()}`);
    const file = await open(path, 'wx+', 0o600);
    await unlink(path);
    return file;
  });
}
