import { createHash, randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { FlowsieveError, namingFile } from '@flowsieve/errors';
import { openInterface } from '@flowsieve/live';
import { type ByteSource, fileSource, standardInputSource, stoppableSource } from '@flowsieve/packets';
import { MIRROR_BUFFER_MEGABYTES, type Settings, subscriberMode } from './settings.ts';

/** Where the packets come from. */
export interface Source {
  name: string;
  /** `file` is one that is read once and at full speed, and so can be read again after a failure. */
  kind: 'interface' | 'pipe' | 'replay' | 'file';
  /** Frames that the kernel has dropped. */
  readonly dropped: number;
  /** One pass, which ends when `stopping` aborts. */
  open(): Promise<{ boot: string; bytes: ByteSource }>;
}

export async function findSource(settings: Settings, stopping: AbortSignal): Promise<Source> {
  const { interface: name, file, paced, loop } = settings;
  if (name && file) throw new FlowsieveError('bad-usage', 'give --interface or --file, not both');
  if (!name && !file) throw new FlowsieveError('bad-usage', 'give --interface or --file');
  const isRegular = file && file !== '-' && (await namingFile(file, () => stat(file))).isFile();
  if ((paced || loop) && !isRegular) throw new FlowsieveError('bad-usage', '--paced and --loop need a regular file');
  if (!file) return interfaceSource(settings, stopping);
  const kind = !isRegular ? 'pipe' : paced || loop ? 'replay' : 'file';
  return {
    name: file === '-' ? 'standard input' : file,
    kind,
    dropped: 0,
    async open() {
      const boot = kind === 'file' ? await bootOf(file, settings, stopping) : randomUUID();
      const opening = file === '-' ? Promise.resolve(standardInputSource()) : fileSource(file);
      return { boot, bytes: stoppableSource(opening, kind === 'pipe', stopping) };
    },
  };
}

/** Opened at once, so that a wrong name or a missing privilege stops the start. */
async function interfaceSource(settings: Settings, stopping: AbortSignal): Promise<Source> {
  const name = settings.interface ?? '';
  const usual = subscriberMode(settings) === 'probe' ? undefined : MIRROR_BUFFER_MEGABYTES;
  const options = { bufferMegabytes: settings.bufferMegabytes ?? usual };
  let live = openInterface(name, options);
  // Its buffer would overflow while the rest starts.
  await live.close();
  return {
    name,
    kind: 'interface',
    get dropped() {
      return live.dropped;
    },
    open() {
      live = openInterface(name, options);
      stopping.addEventListener('abort', live.stop.bind(live));
      return Promise.resolve({ boot: randomUUID(), bytes: live });
    },
  };
}

/** The same packets, cut into reports in the same way, get the same boot. So a second reading counts nothing twice. */
async function bootOf(file: string, settings: Settings, signal: AbortSignal): Promise<string> {
  const { shard, intervalSeconds, maxFlows, subscriberBy, subscriberPrefixes, subscriberFile, home } = settings;
  const hash = createHash('sha256');
  hash.update(JSON.stringify([shard, intervalSeconds, maxFlows, subscriberBy, subscriberPrefixes, home]));
  for (const path of subscriberFile ? [subscriberFile, file] : [file]) {
    for await (const chunk of createReadStream(path, { signal, highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  }
  return hash.digest('base64url').slice(0, 24);
}
