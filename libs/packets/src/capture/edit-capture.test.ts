import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytes, pcap, pcapng, pcapngBlock, spaced, type TimedFrame, zeros } from '../testing.ts';
import { streamSource } from './byte-source.ts';
import { editCapture } from './edit-capture.ts';

const formats = [
  (frames: TimedFrame[]) => pcap(frames),
  (frames: TimedFrame[]) => bytes(pcapng(frames), pcapngBlock(0xbad, zeros(300_000)), pcapng(frames)),
  (frames: TimedFrame[]) => bytes(pcap(frames), 'cut off'),
];

test('only the edits differ, in any format and however the bytes arrive', async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 1500 }), { maxLength: 20 });
  const chunkSizes = fc.constantFrom(1, 100, 5000, 200_000);
  await fc.assert(
    fc.asyncProperty(sizes, fc.constantFrom(...formats), fc.boolean(), chunkSizes, async (all, format, gzip, size) => {
      const filledWith = (value: number) => format(spaced(all.map((length) => Buffer.alloc(length, value))));
      const input = gzip ? gzipSync(filledWith(1)) : filledWith(1);
      const chunks: Buffer[] = [];
      for (let at = 0, step = size; at < input.length; at += step, step++) chunks.push(input.subarray(at, at + step));
      const output: Buffer[] = [];
      await editCapture(
        streamSource(chunks),
        (frame) => void frame.bytes.fill(2, frame.start, frame.end),
        (piece) => Promise.resolve(void output.push(piece)),
      );
      expect(Buffer.concat(output).equals(filledWith(2))).toBe(true);
    }),
    { numRuns: 40 },
  );
});
