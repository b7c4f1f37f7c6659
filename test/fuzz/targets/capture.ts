import { equal, ok } from 'node:assert/strict';
import { pieces } from '@flowsieve/inspect/testing';
import { CaptureReader, streamSource } from '@flowsieve/packets';
import { bytes, pcap, pcapng, pcapngBlock, spaced, u16, u32, zeros } from '@flowsieve/packets/testing';
import { allowRefusal, type Target } from '../target.ts';

const FRAMES = spaced([bytes('first'), bytes('second')]);
const GZIP_FIRST_BYTE = 0x1f;
const reader = new CaptureReader();

async function framesIn(chunks: Buffer[]): Promise<string> {
  let frames = '';
  try {
    const { cutOffAt } = await reader.read(streamSource(chunks), ({ start, end, wireLength, time, linkType }) => {
      ok(start <= end && end - start <= wireLength);
      ok(Number.isSafeInteger(time) && time >= 0, `a time of ${time}`);
      frames += `${end - start} ${wireLength} ${time} ${linkType}\n`;
    });
    return `${frames}cut off at ${String(cutOffAt)}`;
  } catch (error) {
    allowRefusal(error);
    return 'refused';
  }
}

export const capture: Target = {
  seeds: [
    pcap(FRAMES),
    bytes(u32(0xa1b23c4d), zeros(16), u32(1), u32(5), u32(6), u32(1), u32(9), 'x'),
    pcapng(FRAMES),
    bytes(
      pcapng([]),
      pcapngBlock(1, u16(1), zeros(6), u16(14), u16(8), zeros(8), u16(9), u16(1), [0x8a]),
      pcapngBlock(2, u16(1), zeros(10), u32(1), u32(1), 'x'),
      pcapngBlock(3, u32(1), 'x'),
      pcapngBlock(99, 'unknown'),
      pcapng(FRAMES, 105),
    ),
  ],
  async run(input) {
    // Inflating is zlib's work, and its trips through the thread pool would take most of the time.
    if (input[0] === GZIP_FIRST_BYTE) return;
    const whole = await framesIn([input]);
    equal(await framesIn(pieces(input, 1 + (input.length >> 2))), whole, 'chunking changed the result');
  },
};
