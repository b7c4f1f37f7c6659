import { namingFile } from '@flowsieve/errors';
import { openInterface } from '@flowsieve/live';
import type { ReadCapture } from './capture-inputs.ts';
import { stopSignal } from './stop.ts';
import { note } from './terminal.ts';

export interface LiveInputOptions {
  bufferMegabytes: number;
  /** In seconds. */
  duration?: number;
}

/** Reads an interface until the command is stopped or its time is up. Returns how many frames the kernel dropped. */
export async function readInterface(name: string, options: LiveInputOptions, read: ReadCapture): Promise<number> {
  const { duration } = options;
  const source = openInterface(name, options);
  const stop = (): void => {
    source.stop();
  };
  if (stopSignal.aborted) stop();
  stopSignal.addEventListener('abort', stop);
  if (duration !== undefined) setTimeout(stop, 1000 * duration).unref();
  if (process.stderr.isTTY) note(`capturing on ${name}; Ctrl-C ends it and gives the results`);
  await namingFile(name, () => read(name, source));
  return source.dropped;
}
