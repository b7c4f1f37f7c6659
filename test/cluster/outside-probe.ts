import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { FLOWSIEVE, ROOT, SAMPLE } from '../cli.ts';
import type { Cluster } from './cluster.ts';
import { addressOf, type Release } from './release.ts';

const FILE_HEADER_BYTES = 24;
const RECORD_HEADER_BYTES = 16;
const LENGTH_OFFSET = 8;
/** Long enough for every flow of one copy to have ended before the next begins. */
const COPY_SECONDS = 600;

export interface OutsideProbe {
  /** Gives it the sample once more, as later traffic. */
  feed(): void;
  /** Waits until it has delivered everything, and returns the capture that it was given. */
  finish(): Promise<Buffer>;
}

/** Registers a probe as the manual says, and runs it outside any pod, on a capture from standard input. */
export async function startOutsideProbe(id: string, cluster: Cluster, release: Release): Promise<OutsideProbe> {
  const keyFile = join(cluster.folder, `${id}.key`);
  await release.call('catalog', 'admin', `probes add ${id} --key-out ${keyFile}`);
  const probe = cluster.spawn([
    ...[process.execPath, FLOWSIEVE, 'serve', 'capture', '--file=-', '--metrics-listen=127.0.0.1:0'],
    ...[`--probe-id=${id}`, `--probe-key-file=${keyFile}`, `--state-dir=${cluster.folder}/${id}`],
    ...[`--kafka-brokers=${addressOf('kafka', 9092)}`, `--catalog-address=${addressOf('catalog', 7400)}`],
    `--token-file=${await release.secretFile('probe', 'token')}`,
    `--ca-file=${await release.secretFile('public', 'ca.crt')}`,
  ]);
  const closed = once(probe, 'close');
  let log = '';
  probe.stderr.on('data', (chunk) => (log += String(chunk)));

  const sample = readFileSync(join(ROOT, SAMPLE));
  const given: Buffer[] = [];
  const give = (bytes: Buffer): void => {
    given.push(bytes);
    probe.stdin.write(bytes);
  };
  give(sample.subarray(0, FILE_HEADER_BYTES));
  // The exporter books traffic from the future or the distant past at its arrival, so this starts two days ago.
  const start = Math.floor(Date.now() / 1000) - 2 * 86_400 - sample.readUInt32LE(FILE_HEADER_BYTES);
  return {
    feed() {
      give(delayed(sample.subarray(FILE_HEADER_BYTES), start + given.length * COPY_SECONDS));
    },
    async finish() {
      probe.stdin.end();
      expect(await closed, log).toEqual([0, null]);
      return Buffer.concat(given);
    },
  };
}

function delayed(records: Buffer, seconds: number): Buffer {
  const copy = Buffer.from(records);
  for (let at = 0; at < copy.length; at += RECORD_HEADER_BYTES + copy.readUInt32LE(at + LENGTH_OFFSET)) {
    copy.writeUInt32LE(copy.readUInt32LE(at) + seconds, at);
  }
  return copy;
}
