import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { expect } from 'vitest';
import { FLOWSIEVE, ROOT, SAMPLE } from '../cli.ts';
import type { Cluster } from './cluster.ts';
import { addressOf, type Release } from './release.ts';

const FILE_HEADER_BYTES = 24;
const RECORD_HEADER_BYTES = 16;
const CAPTURED_LENGTH = 8;
const WIRE_LENGTH = 12;
const MAC_ADDRESSES_BYTES = 12;

export interface OutsideProbe {
  input: Writable;
  /** Ends the input, and waits until the probe has delivered everything. */
  finish(): Promise<void>;
}

/** Registers a probe as the manual says, and runs it outside any pod. */
export async function startOutsideProbe(
  id: string,
  flags: string[],
  cluster: Cluster,
  release: Release,
): Promise<OutsideProbe> {
  const keyFile = join(cluster.folder, `${id}.key`);
  await release.call('catalog', 'admin', `probes add ${id} --key-out ${keyFile}`);
  const probe = cluster.spawn([
    ...[process.execPath, FLOWSIEVE, 'serve', 'capture', ...flags, '--metrics-listen=127.0.0.1:0'],
    ...[`--probe-id=${id}`, `--probe-key-file=${keyFile}`, `--state-dir=${cluster.folder}/${id}`],
    ...[`--kafka-brokers=${addressOf('kafka', 9092)}`, `--catalog-address=${addressOf('catalog', 7400)}`],
    `--token-file=${await release.secretFile('probe', 'token')}`,
    `--ca-file=${await release.secretFile('public', 'ca.crt')}`,
  ]);
  const closed = once(probe, 'close');
  let log = '';
  probe.stderr.on('data', (chunk) => (log += String(chunk)));
  return {
    input: probe.stdin,
    async finish() {
      probe.stdin.end();
      expect(await closed, log).toEqual([0, null]);
    },
  };
}

/** Writes the sample twice a second, each time in a new home's VLAN. The returned function stops, and counts the homes. */
export function feedHomes(input: Writable): () => number {
  const sample = readFileSync(join(ROOT, SAMPLE));
  input.write(sample.subarray(0, FILE_HEADER_BYTES));
  let homes = 0;
  const timer = setInterval(() => {
    if (!input.writableNeedDrain) input.write(inVlan(sample.subarray(FILE_HEADER_BYTES), ++homes));
  }, 500).unref();
  return () => {
    clearInterval(timer);
    return homes;
  };
}

function inVlan(records: Buffer, vlan: number): Buffer {
  const tag = Buffer.from([0x81, 0, vlan >> 8, vlan & 0xff]);
  const parts: Buffer[] = [];
  for (let at = 0; at < records.length;) {
    const end = at + RECORD_HEADER_BYTES + records.readUInt32LE(at + CAPTURED_LENGTH);
    const head = Buffer.from(records.subarray(at, at + RECORD_HEADER_BYTES + MAC_ADDRESSES_BYTES));
    for (const field of [CAPTURED_LENGTH, WIRE_LENGTH])
      head.writeUInt32LE(head.readUInt32LE(field) + tag.length, field);
    parts.push(head, tag, records.subarray(at + head.length, end));
    at = end;
  }
  return Buffer.concat(parts);
}
