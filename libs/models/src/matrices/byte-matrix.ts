import { APPLICATION_SIDE, type Representation } from './representation.ts';

/** How many of a flow's first packets vote on its label. */
export const VOTING_PACKETS = 8;

/** For each cell of a reduced side: the first full-size cell that it covers, and how much of it and the next two. */
interface Coverage {
  first: Int32Array;
  weights: Float32Array;
}
const TAPS = 3;
const coverages = new Map<number, Coverage>();
/** Has a spare row and column, which taps of weight zero read. */
const full = new Uint8Array((APPLICATION_SIDE + TAPS) ** 2);
const narrowed = new Float32Array((APPLICATION_SIDE + TAPS) ** 2);

/**
 * The paper's form: one IP packet's first 1,500 bytes, row by row in a 39×39 matrix, padded with zeros and scaled to
 * 0..1. A smaller matrix is interpolated by area: a cell is the mean of the part of the full matrix that it covers.
 */
export const byteMatrices: Representation<Uint8Array> = {
  inputShape: (side) => [side, side, 1],
  filledRows: (_, side) => side,
  votesOf: (report) => report.firstPackets.map((sample) => ({ sample, weight: 1 })),
  write(packet, side, matrices, at) {
    if (side !== APPLICATION_SIDE) {
      writeReduced(packet, side, matrices, at);
      return;
    }
    for (let index = 0; index < packet.length; index++) matrices[at + index] = packet[index] / 255;
    matrices.fill(0, at + packet.length, at + side * side);
  },
};

function writeReduced(packet: Uint8Array, side: number, matrices: Float32Array, at: number): void {
  const { first, weights } = coverageOf(side);
  const rows = Math.ceil(packet.length / APPLICATION_SIDE);
  full.set(packet);
  full.fill(0, packet.length, rows * APPLICATION_SIDE + TAPS);
  for (let row = 0; row < rows; row++) {
    for (let column = 0; column < side; column++) {
      const from = row * APPLICATION_SIDE + first[column];
      const tap = TAPS * column;
      narrowed[row * side + column] =
        full[from] * weights[tap] + full[from + 1] * weights[tap + 1] + full[from + 2] * weights[tap + 2];
    }
  }
  narrowed.fill(0, rows * side, (rows + TAPS) * side);
  let row = 0;
  for (; row < side && first[row] < rows; row++) {
    const tap = TAPS * row;
    for (let column = 0; column < side; column++) {
      const from = first[row] * side + column;
      const mean =
        narrowed[from] * weights[tap] +
        narrowed[from + side] * weights[tap + 1] +
        narrowed[from + 2 * side] * weights[tap + 2];
      matrices[at + row * side + column] = mean / 255;
    }
  }
  matrices.fill(0, at + row * side, at + side * side);
}

function coverageOf(side: number): Coverage {
  let coverage = coverages.get(side);
  if (!coverage) {
    const scale = APPLICATION_SIDE / side;
    const first = Int32Array.from({ length: side }, (_, cell) => Math.floor(cell * scale));
    const weights = Float32Array.from({ length: TAPS * side }, (_, index) => {
      const cell = Math.floor(index / TAPS);
      const source = first[cell] + (index % TAPS);
      return Math.max(0, Math.min(source + 1, (cell + 1) * scale) - Math.max(source, cell * scale)) / scale;
    });
    coverage = { first, weights };
    coverages.set(side, coverage);
  }
  return coverage;
}
