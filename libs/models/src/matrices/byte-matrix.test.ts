import fc from 'fast-check';
import { expect, it } from 'vitest';
import { byteMatrices } from './byte-matrix.ts';

function matrixOf(packet: Uint8Array, side: number) {
  const matrix = new Float32Array(side * side).fill(NaN);
  byteMatrices.write(packet, side, matrix, 0);
  return matrix;
}

it('lays a packet out row by row, padded with zeros', () => {
  expect([...matrixOf(Uint8Array.of(255, 0, 255), 39)]).toEqual([1, 0, 1, ...new Array<number>(39 * 39 - 3).fill(0)]);
});

it('reduces to the mean of the area that each cell covers', () => {
  const overlap = (cell: number, source: number) =>
    Math.max(0, Math.min(source + 1, (cell + 1) * 1.95) - Math.max(source, cell * 1.95)) / 1.95;
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 1500, size: 'max' }), (packet) => {
      const errors = matrixOf(packet, 20).map((value, cell) => {
        const weight = (at: number) =>
          overlap(Math.floor(cell / 20), Math.floor(at / 39)) * overlap(cell % 20, at % 39);
        return Math.abs(value - packet.reduce((sum, byte, at) => sum + (byte / 255) * weight(at), 0));
      });
      expect(Math.max(...errors)).toBeLessThan(1e-5);
    }),
    { numRuns: 20 },
  );
});
