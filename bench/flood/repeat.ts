// Makes the speed benchmark's capture longer, as a stream, since ten of it would fill a disk.
import type { Writable } from 'node:stream';
import { promisify } from 'node:util';
import { CaptureReader, fileSource, LinkType, MICROSECONDS_PER_SECOND, pcapFileHeader } from '@flowsieve/packets';

const RECORD_HEADER_BYTES = 16;
const IP_START = 14;

export interface Repetition {
  rounds: number;
  homes: 'the same' | 'new';
}

/** Each round follows the last in time. */
export async function repeatHomes(manyHomes: string, { rounds, homes }: Repetition, output: Writable): Promise<void> {
  const write = promisify<Buffer>(output.write.bind(output) as (chunk: Buffer, done: (error: unknown) => void) => void);
  const reader = new CaptureReader();
  let [first, last] = [Infinity, 0];
  await write(pcapFileHeader(LinkType.ethernet));
  for (let round = 0; round < rounds; round++) {
    const shift = round === 0 ? 0 : round * Math.ceil((last - first) / MICROSECONDS_PER_SECOND);
    let records: { bytes: Buffer; start: number; end: number } | undefined;
    await reader.read(
      await fileSource(manyHomes),
      ({ bytes, start, end, time }) => {
        [first, last] = [Math.min(first, time), Math.max(last, time)];
        const header = start - RECORD_HEADER_BYTES;
        bytes.writeUInt32LE(bytes.readUInt32LE(header) + shift, header);
        if (homes === 'new') moveHome(bytes, start + IP_START, round);
        (records ??= { bytes, start: header, end }).end = end;
      },
      async () => {
        if (records) await write(records.bytes.subarray(records.start, records.end));
        records = undefined;
      },
    );
  }
  output.end();
}

/** `buildManyHomes` puts homes in 10.0.0.0/8 and 2001:db8::/32. */
function moveHome(bytes: Buffer, ip: number, round: number): void {
  const isVersion4 = bytes[ip] >> 4 === 4;
  for (const at of isVersion4 ? [ip + 12, ip + 16] : [ip + 8, ip + 24]) {
    if (isVersion4 && bytes[at] === 10) bytes[at + 1] ^= round << 4;
    else if (!isVersion4 && bytes.readUInt32BE(at) === 0x20010db8) bytes[at + 4] = round;
  }
}
