import {
  codeOfGap,
  direction,
  type FlowReport,
  GAP_CODES,
  gapCode,
  gapOfCode,
  LATER_WINDOWS,
  MAX_PACKET_SIZE,
  packetSize,
  type PacketWindow,
} from '@flowsieve/flows';
import { type Representation, SERVICE_SIDE, type Vote } from './representation.ts';

// Changing a column changes the model format. docs/design.md lists them.
const DIRECTION = 0;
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

/** At this size and above, a packet shows the path's MTU and not the application. */
export const FULL_PACKET_BYTES = 1200;
/** Sines and cosines of the size let a network tell 93 bytes from 97. */
const WAVE_PERIODS = [16, 64, 256, 4, 8, 32, 128, 1024];
const WAVES_PER_SIZE = 2 * WAVE_PERIODS.length;
const BURST_WAVE_PERIOD = 64;
const BURST_WAVE_COLUMN = 2 * WAVE_PERIODS.indexOf(BURST_WAVE_PERIOD);
/** The offset of the last window that most training flows reach. */
const MAX_PACKETS_BEFORE = 2496;
/** Fewer are keep-alives, scans and announcements, of which the models know nothing. */
const MIN_PACKETS_MID_FLOW = 4;
const MIN_DATAGRAMS = 3;
/** The opening says most about a flow. */
const FIRST_WINDOW_WEIGHT = 4;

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

/** A row for each data packet, from its size, direction and gap. Columns are scaled to about -1..1. */
export const shapeMatrices: Representation<PacketWindow> = {
  inputShape: (side, height = side) => [1, height, side],
  filledRows: ({ packets }, side) => Math.min(side, packets.length),
  votesOf,
  write(window, side, matrices, at, height = side) {
    matrices.fill(0, at, at + height * side);
    writeSharedColumns(window, side, matrices, at);
    if (side > SERVICE_SIDE) writeApplicationColumns(window, side, matrices, at);
  },
};

/** A later window shorter than a small matrix shows only how the flow ended. */
export function isUsable({ isUdp, atOpening, offset, packets }: PacketWindow): boolean {
  if (offset > 0) return packets.length >= SERVICE_SIDE;
  return packets.length >= (!atOpening ? MIN_PACKETS_MID_FLOW : isUdp ? MIN_DATAGRAMS : 1);
}

/** A flow's own windows together weigh as much as each earlier flow to its server. */
function votesOf({ windows, earlierWindows }: FlowReport): Vote<PacketWindow>[] {
  const votes: Vote<PacketWindow>[] = [];
  let ownWeight = 0;
  for (let index = 0; index < windows.length; index = Math.max(index + 1, windows.length - LATER_WINDOWS)) {
    if (!isUsable(windows[index])) continue;
    const weight = index === 0 ? FIRST_WINDOW_WEIGHT : 1;
    votes.push({ sample: windows[index], weight });
    ownWeight += weight;
  }
  for (let index = 0; ownWeight > 0 && index < earlierWindows.length; index++) {
    if (isUsable(earlierWindows[index])) votes.push({ sample: earlierWindows[index], weight: ownWeight });
  }
  return votes;
}

function writeSharedColumns(window: PacketWindow, side: number, matrices: Float32Array, first: number): void {
  const { packets } = window;
  const rows = Math.min(side, packets.length);
  const waves = Math.min(WAVES_PER_SIZE, side - SIZE_WAVES);
  const packetsBefore = logOf(Math.min(window.offset, MAX_PACKETS_BEFORE)) / 5;
  const replyTime = LOG_SPAN[firstReplyGap(packets, rows)];
  let bytesUp = 0;
  let bytesDown = 0;
  let burst = 0;
  let wasDown = 0;
  let elapsed = 0;
  for (let row = 0, at = first; row < rows; row++, at += side) {
    const size = packetSize(packets[row]);
    const down = direction(packets[row]);
    const gap = row === 0 ? 0 : gapCode(packets[row]);
    // Arithmetic, because the processor cannot foresee a change of direction.
    burst = burst * (1 - (down ^ wasDown)) + size;
    wasDown = down;
    bytesUp += size * (1 - down);
    bytesDown += size * down;
    elapsed += GAP_MICROSECONDS[gap];
    matrices[at + DIRECTION] = 1 - 2 * down;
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
    for (let wave = 0; wave < waves; wave++) matrices[at + SIZE_WAVES + wave] = WAVES[size * WAVES_PER_SIZE + wave];
  }
}

function writeApplicationColumns({ packets }: PacketWindow, side: number, matrices: Float32Array, first: number): void {
  const rows = Math.min(side, packets.length);
  const lastSize = [0, 0];
  let burst = 0;
  for (let row = 0, at = first; row < rows; row++, at += side) {
    const size = packetSize(packets[row]);
    const down = direction(packets[row]);
    const change = lastSize[down] === 0 ? 0 : size - lastSize[down];
    const isFirst = startsBurst(packets, row);
    const isLast = row === rows - 1;
    burst = isFirst ? size : burst + size;
    if (size >= FULL_PACKET_BYTES) {
      matrices[at + IS_FULL] = 1;
    } else {
      const wave = (burst % BURST_WAVE_PERIOD) * WAVES_PER_SIZE + BURST_WAVE_COLUMN;
      matrices[at + BURST_WAVE] = WAVES[wave];
      matrices[at + BURST_WAVE + 1] = WAVES[wave + 1];
    }
    matrices[at + STARTS_BURST] = isFirst ? 1 : 0;
    matrices[at + REPEATS_SIZE] = size === lastSize[down] ? 1 : 0;
    matrices[at + FINISHED_BURST_BYTES] = isLast || startsBurst(packets, row + 1) ? logOf(burst) / 2 - 2 : 0;
    matrices[at + SIZE_CHANGE] = (Math.sign(change) * LOG[Math.abs(change)]) / 5;
    matrices[at + SMALLNESS] = Math.max(0, 2 - size / 64);
    matrices[at + IS_LAST] = isLast ? 1 : 0;
    lastSize[down] = size;
  }
}

/** A burst is a run of packets in one direction. */
function startsBurst(packets: number[], row: number): boolean {
  return row === 0 || direction(packets[row]) !== direction(packets[row - 1]);
}

/** Stands for the round-trip time. */
function firstReplyGap(packets: number[], rows: number): number {
  for (let row = 1; row < rows; row++) if (startsBurst(packets, row)) return gapCode(packets[row]);
  return 0;
}
