import { gzipSync } from 'node:zlib';
import { FlowsieveError } from '@flowsieve/errors';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { bytes, pcap, pcapng, pcapngBlock, spaced, TEST_EPOCH, type TimedFrame, u16, u32, zeros } from '../testing.ts';
import { streamSource } from './byte-source.ts';
import { CaptureReader } from './read-capture.ts';

const reader = new CaptureReader();

async function read(file: Buffer, chunkBytes = 1 << 16, frames: TimedFrame[] = []) {
  const chunks = [];
  for (let at = 0; at < file.length; at += chunkBytes) chunks.push(file.subarray(at, at + chunkBytes));
  const end = await reader.read(streamSource(chunks), (frame) => {
    frames.push({ time: frame.time, frame: Buffer.from(frame.bytes.subarray(frame.start, frame.end)) });
  });
  return { frames, ...end };
}

const anyFrames = fc.array(
  fc.record({
    time: fc.integer({ min: 0, max: 2 * TEST_EPOCH }),
    frame: fc.uint8Array({ maxLength: 200 }).map((data) => Buffer.from(data)),
  }),
);
const three = spaced([bytes('one'), bytes('second'), bytes('the third')]);

describe.each([
  ['pcap', pcap],
  ['pcapng', pcapng],
])('%s', (_, write) => {
  it('gives back what was written, however it is chunked or compressed', () =>
    fc.assert(
      fc.asyncProperty(
        anyFrames,
        fc.integer({ min: 1, max: 300 }),
        fc.boolean(),
        async (frames, chunkBytes, zipped) => {
          const file = write(frames);
          expect(await read(zipped ? gzipSync(file) : file, chunkBytes)).toEqual({ frames });
        },
      ),
    ));

  it('gives every whole packet of a cut-off file, and the offset of the cut', async () => {
    const cutOffAt = write(three.slice(0, 2)).length;
    for (let length = cutOffAt + 1; length < write(three).length; length++) {
      expect(await read(write(three).subarray(0, length))).toEqual({ frames: three.slice(0, 2), cutOffAt });
    }
  });

  it('survives any damage with at most a clear error', () =>
    fc.assert(
      fc.asyncProperty(fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 6 }), async (changes) => {
        const file = write(three);
        for (const [at, value] of changes) file[at % file.length] = value;
        const result = await read(file).catch((error: unknown) => error);
        if (result instanceof Error) expect(result).toBeInstanceOf(FlowsieveError);
      }),
      { numRuns: 500 },
    ));

  it('names a link type that it cannot read', async () => {
    await expect(read(write(three, 127))).rejects.toThrow(/link type 127 \(IEEE 802.11/);
  });
});

it('reads big-endian pcap with nanoseconds', async () => {
  const file = bytes(u32(0xa1b23c4d), u16(2), u16(4), zeros(12), u32(1), u32(5), u32(6789), u32(2), u32(2), 'hi');
  expect(await read(file)).toEqual({ frames: [{ time: 5_000_006, frame: bytes('hi') }] });
});

it('reads several sections, simple packets and unknown blocks', async () => {
  const file = bytes(pcapng(three), pcapngBlock(0xbad, 'junk'), pcapng([], 1), pcapngBlock(3, u32(2), 'hi'));
  expect((await read(file)).frames).toEqual([...three, { time: three[2].time, frame: bytes('hi') }]);
});

it('delivers the readable interfaces before it refuses the other', async () => {
  const frames: TimedFrame[] = [];
  await expect(read(bytes(pcapng(three, 220), pcapng(three)), 100, frames)).rejects.toThrow('USB');
  expect(frames).toEqual(three);
});

it('gives all that a cut-off gzip stream holds', async () => {
  const many = spaced(Array.from({ length: 20_000 }, (_, index) => bytes(u32(index), zeros(60))));
  const { frames, cutOffAt } = await read(gzipSync(pcap(many)).subarray(0, -8));
  expect([frames.length, cutOffAt]).toEqual([many.length, pcap(many).length]);
});

it.each([
  [bytes(), 'empty'],
  [bytes('hello, world'), 'not a capture'],
  [gzipSync('hello, world'), 'not a capture'],
  [bytes([0x1f, 0x8b], 'not deflate at all'), 'damaged gzip'],
  [pcap([]).subarray(0, 10), 'inside its file header'],
  [bytes(pcap([]), zeros(8), Buffer.alloc(8, 0xff)), 'record at byte 24 claims 4294967295 bytes'],
  [bytes(pcapng([]), u32(6), u32(2 ** 31), zeros(8)), 'claims 2147483648 bytes'],
])('refuses bad input %#', async (file, message) => {
  await expect(read(file)).rejects.toThrow(message);
});
