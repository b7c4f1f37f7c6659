import { type FlowReport, packPacket } from '@flowsieve/flows';
import { IpProtocol } from '@flowsieve/packets';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { SHAPE_MATRICES } from './shape-matrix.ts';

const matrices = SHAPE_MATRICES[2];
/** A negative size is from the server. */
const windowOf = (sizes: number[], isUdp = false) => ({
  isUdp,
  atOpening: true,
  offset: 0,
  packets: sizes.map((size) => packPacket(Math.abs(size), size < 0, 100)),
});

function rowsOf(sizes: number[], side = 20) {
  const matrix = new Float32Array(side * side).fill(NaN);
  matrices.write(windowOf(sizes), side, matrix, 0);
  return Array.from({ length: side }, (_, row) => [...matrix.subarray(row * side, (row + 1) * side)]);
}

const wavesOf = (sizes: number[]) => rowsOf(sizes).map((row) => row.slice(14));

it('keeps each size in its row, whichever side was faster', () => {
  expect(wavesOf([517, -90, 64, -300, 31])).toEqual(wavesOf([517, 64, -90, 31, -300]));
  expect(wavesOf([517, -90, 64, -300, 31])).not.toEqual(wavesOf([517, -300, 64, -90, 31]));
});

it("shows a message's size, at any segment size", () => {
  const ethernet = wavesOf([517, -1460, -1460, -1000, 64, -51]);
  expect(wavesOf([517, -1200, -1200, -1200, -320, 64, -51])).toEqual(ethernet);
  expect(wavesOf([517, -1460, -1460, -1001, 64, -51])).not.toEqual(ethernet);
});

it('fills exactly the rows that it says', () => {
  const size = fc.constantFrom(1, 40, 700, 1200, 1460, 2047).chain((bytes) => fc.constantFrom(bytes, -bytes));
  fc.assert(
    fc.property(
      fc.array(size, { minLength: 1, maxLength: 39, size: 'max' }),
      fc.constantFrom(20, 39),
      (sizes, side) => {
        const rows = rowsOf(sizes, side);
        expect(rows.flat().every(Number.isFinite)).toBe(true);
        expect(rows.findLastIndex((row) => row.some(Boolean)) + 1).toBe(matrices.filledRows(windowOf(sizes), side));
      },
    ),
  );
});

it('judges a flow that is too short by the others of its transport', () => {
  const earlierWindows = [windowOf([1200, -1200, 40], true), windowOf([517, -90])];
  const votesOf = (protocol: number, ...windows: FlowReport['windows']) =>
    matrices.votesOf({ protocol, windows, earlierWindows } as FlowReport).map(({ sample }) => sample);
  expect(votesOf(IpProtocol.udp, windowOf([30, -30], true))).toEqual([earlierWindows[0]]);
  expect(votesOf(IpProtocol.tcp)).toEqual([earlierWindows[1]]);
  expect(votesOf(IpProtocol.icmp)).toEqual([]);
});
