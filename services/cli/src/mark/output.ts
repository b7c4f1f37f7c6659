import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { constants, createWriteStream, fstatSync, rmSync, type Stats, statSync } from 'node:fs';
import { access, realpath, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { PassThrough, type Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createGzip } from 'node:zlib';
import { FlowsieveError } from '@flowsieve/errors';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Enough that marking goes on while a write is under way. */
const BUFFER_BYTES = 4 << 20;
const PRIVATE_MODE = 0o600;
const PERMISSION_BITS = 0o666;

type Fill<Result> = (write: (bytes: Buffer) => Promise<void>) => Promise<Result>;
type Output = <Result>(fill: Fill<Result>) => Promise<Result>;

/** Refuses at once what cannot or must not be written. Nothing is created until the output is called. */
export async function prepareOutput(path: string, input: Stats): Promise<Output> {
  const existing = path === '-' ? fstatSync(process.stdout.fd) : statSync(path, { throwIfNoEntry: false });
  if (existing?.isFile() && existing.dev === input.dev && existing.ino === input.ino) {
    throw new FlowsieveError('bad-usage', 'is the input too: name another file for the marked copy');
  }
  if (existing?.isDirectory()) throw new FlowsieveError('bad-usage', 'is a directory: name a file');
  if (path === '-' && process.stdout.isTTY)
    throw new FlowsieveError('bad-usage', 'is a terminal: name a file or a pipe');
  const isGzip = /\.gz$/i.test(path);
  if (path === '-') return (fill) => fillStream(process.stdout, isGzip, fill);
  if (existing && !existing.isFile()) return (fill) => fillStream(createWriteStream(path), isGzip, fill);
  const target = existing ? await realpath(path) : path;
  await access(dirname(target), constants.W_OK);
  if (existing) await access(target, constants.W_OK);
  // A capture that others could not read stays that way.
  const mode = ((existing ?? input).mode & PERMISSION_BITS) | PRIVATE_MODE;
  return (fill) =>
    replaceFile(target, (partial) => {
      const stream = createWriteStream(partial, { flags: 'wx', mode, highWaterMark: BUFFER_BYTES });
      return fillStream(stream, isGzip, fill);
    });
}

async function fillStream<Result>(destination: Writable, isGzip: boolean, fill: Fill<Result>): Promise<Result> {
  const entry = isGzip ? createGzip() : new PassThrough();
  const filling = fill(async (bytes) => {
    if (!entry.write(bytes)) await once(entry, 'drain');
  });
  filling.then(
    () => entry.end(),
    (error: unknown) => entry.destroy(error as Error),
  );
  await pipeline(entry, destination);
  return filling;
}

/** The target appears only once it is whole. */
async function replaceFile<Result>(target: string, create: (partial: string) => Promise<Result>): Promise<Result> {
  const partial = join(dirname(target), `.flowsieve-${randomUUID()}.partial`);
  const interrupt = (signal: NodeJS.Signals): void => {
    rmSync(partial, { force: true });
    process.kill(process.pid, signal);
  };
  for (const signal of SIGNALS) process.once(signal, interrupt);
  try {
    const result = await create(partial);
    await rename(partial, target);
    return result;
  } finally {
    rmSync(partial, { force: true });
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
