import { readFile, stat } from 'node:fs/promises';
import { FlowsieveError } from './error.ts';

/** Runs `work`, and names `file` in any failure that the file or the file system caused. */
export async function namingFile<T>(file: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof FlowsieveError) throw new FlowsieveError(error.code, `${file}: ${error.message}`, error);
    if (error instanceof Error && 'syscall' in error) {
      // Node writes "ENOENT: no such file or directory, open 'x'".
      throw new FlowsieveError('bad-input', `${file}: ${error.message.replace(/^\w+: |, \w+( '.*)?$/g, '')}`, error);
    }
    throw error;
  }
}

/** Parses a file that is read whole, after refusing one that is too large. Any failure names the file. */
export function parseFile<Result>(path: string, maxBytes: number, parse: (bytes: Buffer) => Result): Promise<Result> {
  return namingFile(path, async () => {
    const { size } = await stat(path);
    if (size > maxBytes) throw new FlowsieveError('limit', `${size} bytes, and the limit is ${maxBytes}`);
    return parse(await readFile(path));
  });
}

/** Ample for a chain of certificates or thousands of tokens. */
const MAX_SECRET_BYTES = 1 << 20;

/** Reads a token, password, key or certificate, less the space and line ends that editors add. */
export function readSecret<Result>(path: string, parse: (text: string) => Result): Promise<Result> {
  return parseFile(path, MAX_SECRET_BYTES, (bytes) => {
    const text = new TextDecoder().decode(bytes).trim();
    if (text === '') throw new FlowsieveError('bad-input', 'the file is empty');
    if (text.includes('\0')) throw new FlowsieveError('bad-input', 'not UTF-8 text');
    return parse(text);
  });
}
