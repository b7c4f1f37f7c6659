import {
  codeOfGap,
  direction,
  GAP_CODES,
  gapCode,
  gapOfCode,
  MAX_PACKET_SIZE,
  packetSize,
  type PacketWindow,
} from '@flowsieve/flows';
import { type ModelFormat, type Representation, SERVICE_SIDE } from './representation.ts';
import { bySide, FULL_PACKET_BYTES, inOrder, type Layout, NO_ROW, Placement } from './row-layouts.ts';
import { windowVotes } from './window-votes.ts';

// Changing a column changes the model format. docs/design.md lists them.
const PLACE = 0;
/** Each of these has a column for the client's packets, then one for the server's. */
const LOG_SIZE = 1;
const SIZE = 3;
const GAP = 5;
const BURST_BYTES = 6;
const IS_TCP = 7;
const AT_OPENING = 8;
const ELAPSED = 9;
const GAP_OVER_REPLY_TIME = 10;
const PACKETS_BEFORE = 11;
const BYTES_UP = 12;
const BYTES_DOWN = 13;
/** Up to the end of the small matrix, and on to the next column below in the large one. */
const SIZE_WAVES = 14;
const IS_FULL = 30;
const STARTS_BURST = 31;
const REPEATS_SIZE = 32;
const FINISHED_BURST_BYTES = 33;
const SIZE_CHANGE = 34;
const BURST_WAVE = 35;
const SMALLNESS = 37;
const IS_LAST = 38;

/** Sines and cosines of the size let a network tell 93 bytes from 97. */
const WAVE_PERIODS = [16, 64, 256, 4, 8, 32, 128, 1024];
const WAVES_PER_SIZE = 2 * WAVE_PERIODS.length;
const BURST_WAVE_PERIOD = 64;
const BURST_WAVE_COLUMN = 2 * WAVE_PERIODS.indexOf(BURST_WAVE_PERIOD);
/** The offset of the last window that most training flows reach. */
const MAX_PACKETS_BEFORE = 2496;

const WAVES = new Float32Array((MAX_PACKET_SIZE + 1) * WAVES_PER_SIZE);
WAVE_PERIODS.forEach((period, wave) => {
  for (let size = 0; size < FULL_PACKET_BYTES; size++) {
    WAVES[size * WAVES_PER_SIZE + 2 * wave] = Math.sin((2 * Math.PI * size) / period);
    WAVES[size * WAVES_PER_SIZE + 2 * wave + 1] = Math.cos((2 * Math.PI * size) / period);
  }
});
const byGapCode = (valueOf: (seconds: number) => number): Float32Array =>
  Float32Array.from({ length: GAP_CODES }, (_, code) => valueOf(gapOfCode(code) / 1e6));
// Times below the added constants depend on the capturing host more than on the flow.
const LOG_GAP = byGapCode((seconds) => Math.log10(seconds + 1e-4) / 1.5);
const LOG_SPAN = byGapCode((seconds) => Math.log10(seconds + 1e-3) / 1.5);
const GAP_MICROSECONDS = byGapCode((seconds) => seconds * 1e6);
const LOG = Float32Array.from({ length: MAX_PACKET_SIZE + 1 }, (_, count) => Math.log1p(count));

function logOf(count: number): number {
  return count <= MAX_PACKET_SIZE ? LOG[count] : LOG[count >> 6] + LOG[63];
}

const placement = new Placement();

/** A row is a data packet, from its size, direction and gap. Columns are scaled to about -1..1. */
function shapeMatricesIn(layout: Layout): Representation<PacketWindow> {
  return {
    inputShape: (side, height = side) => [1, height, side],
    filledRows: ({ packets }, side) => layout(packets, side, placement),
    votesOf: windowVotes,
    write(window, side, matrices, at, height = side) {
      matrices.fill(0, at, at + height * side);
      layout(window.packets, side, placement);
      writeSharedColumns(window, side, matrices, at);
      if (side > SERVICE_SIDE) writeApplicationColumns(window, side, matrices, at);
    },
  };
}

export const SHAPE_MATRICES: Record<ModelFormat, Representation<PacketWindow>> = {
  1: shapeMatricesIn(inOrder),
  2: shapeMatricesIn(bySide),
};

function writeSharedColumns(window: PacketWindow, side: number, matrices: Float32Array, first: number): void {
  const { packets } = window;
  const { rows, places, waveSizes } = placement;
  const count = Math.min(side, packets.length);
  const waves = Math.min(WAVES_PER_SIZE, side - SIZE_WAVES);
  const packetsBefore = logOf(Math.min(window.offset, MAX_PACKETS_BEFORE)) / 5;
  const replyTime = LOG_SPAN[firstReplyGap(packets, count)];
  let bytesUp = 0;
  let bytesDown = 0;
  let burst = 0;
  let wasDown = 0;
  let elapsed = 0;
  for (let index = 0; index < count; index++) {
    const size = packetSize(packets[index]);
    const down = direction(packets[index]);
    const gap = index === 0 ? 0 : gapCode(packets[index]);
    // Arithmetic, because the processor cannot foresee a change of direction.
    burst = burst * (1 - (down ^ wasDown)) + size;
    wasDown = down;
    bytesUp += size * (1 - down);
    bytesDown += size * down;
    elapsed += GAP_MICROSECONDS[gap];
    if (rows[index] === NO_ROW) continue;
    const at = first + rows[index] * side;
    const wavesAt = waveSizes[index] * WAVES_PER_SIZE;
    matrices[at + PLACE] = places[index];
    matrices[at + LOG_SIZE + down] = LOG[size] / 2 - 2;
    matrices[at + SIZE + down] = size / 750;
    matrices[at + GAP] = LOG_GAP[gap] + 5 / 3;
    matrices[at + BURST_BYTES] = logOf(burst) / 2 - 3;
    matrices[at + IS_TCP] = window.isUdp ? -1 : 1;
    matrices[at + AT_OPENING] = window.atOpening ? 1 : 0;
    matrices[at + ELAPSED] = LOG_SPAN[codeOfGap(elapsed)] + 2 / 3;
    matrices[at + GAP_OVER_REPLY_TIME] = LOG_GAP[gap] - replyTime;
    matrices[at + PACKETS_BEFORE] = packetsBefore;
    matrices[at + BYTES_UP] = logOf(bytesUp) / 2 - 3;
    matrices[at + BYTES_DOWN] = logOf(bytesDown) / 4 - 1.5;
    for (let wave = 0; wave < waves; wave++) matrices[at + SIZE_WAVES + wave] = WAVES[wavesAt + wave];
  }
}

function writeApplicationColumns({ packets }: PacketWindow, side: number, matrices: Float32Array, first: number): void {
  const { rows } = placement;
  const count = Math.min(side, packets.length);
  const lastSize = [0, 0];
  let burst = 0;
  for (let index = 0; index < count; index++) {
    const size = packetSize(packets[index]);
    const down = direction(packets[index]);
    const before = lastSize[down];
    const change = before === 0 ? 0 : size - before;
    const isFirst = startsBurst(packets, index);
    const isLast = index === count - 1;
    burst = isFirst ? size : burst + size;
    lastSize[down] = size;
    if (rows[index] === NO_ROW) continue;
    const at = first + rows[index] * side;
    if (size >= FULL_PACKET_BYTES) {
      matrices[at + IS_FULL] = 1;
    } else {
      const wave = (burst % BURST_WAVE_PERIOD) * WAVES_PER_SIZE + BURST_WAVE_COLUMN;
      matrices[at + BURST_WAVE] = WAVES[wave];
      matrices[at + BURST_WAVE + 1] = WAVES[wave + 1];
    }
    matrices[at + STARTS_BURST] = isFirst ? 1 : 0;
    matrices[at + REPEATS_SIZE] = size === before ? 1 : 0;
    matrices[at + FINISHED_BURST_BYTES] = isLast || startsBurst(packets, index + 1) ? logOf(burst) / 2 - 2 : 0;
    matrices[at + SIZE_CHANGE] = (Math.sign(change) * LOG[Math.abs(change)]) / 5;
    matrices[at + SMALLNESS] = Math.max(0, 2 - size / 64);
    matrices[at + IS_LAST] = isLast ? 1 : 0;
  }
}

/** A burst is a run of packets in one direction. */
function startsBurst(packets: number[], index: number): boolean {
  return index === 0 || direction(packets[index]) !== direction(packets[index - 1]);
}

/** Stands for the round-trip time. */
function firstReplyGap(packets: number[], count: number): number {
  for (let index = 1; index < count; index++) if (startsBurst(packets, index)) return gapCode(packets[index]);
  return 0;
}
