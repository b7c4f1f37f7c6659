import { direction, packetSize, WINDOW_PACKETS } from '@flowsieve/flows';

/** At this size and above, a packet shows the path's MTU and not the application. */
export const FULL_PACKET_BYTES = 1200;
/** The longest period of the size's waves. */
const WAVE_MASK = 1023;
export const NO_ROW = -1;

/** For each of a window's packets, what differs between the layouts. It is filled again for each matrix. */
export class Placement {
  readonly rows = new Int32Array(WINDOW_PACKETS);
  /** What the row's place does not tell: the direction, or else the order of arrival. */
  readonly places = new Float32Array(WINDOW_PACKETS);
  /** The size that the waves show. */
  readonly waveSizes = new Int32Array(WINDOW_PACKETS);
}

/** Places the first `side` packets, and returns how many rows they reach. */
export type Layout = (packets: number[], side: number, placement: Placement) => number;

/**
 * The client's packets take the even rows and the server's the odd ones, so that a race between the two moves little.
 * A message is a run of full packets and the one that ends it. Only its first and last get a row, and the waves show
 * its whole size, so that the segment size moves little either.
 */
export const bySide: Layout = (packets, side, { rows, places, waveSizes }) => {
  const count = Math.min(side, packets.length);
  let clientRow = 0;
  let serverRow = 1;
  let messageBytes = 0;
  for (let index = 0; index < count; index++) {
    const size = packetSize(packets[index]);
    const down = direction(packets[index]);
    const isFull = size >= FULL_PACKET_BYTES;
    const goesOn = isFull && index + 1 < count && direction(packets[index + 1]) === down;
    const row = down ? serverRow : clientRow;
    const hasRow = row < side && !(goesOn && messageBytes > 0);
    rows[index] = hasRow ? row : NO_ROW;
    places[index] = (2 * (index + 1)) / side - 1;
    waveSizes[index] = isFull ? size : (messageBytes + size) & WAVE_MASK;
    messageBytes = goesOn ? messageBytes + size : 0;
    if (hasRow && down) serverRow += 2;
    else if (hasRow) clientRow += 2;
  }
  return Math.max(clientRow, serverRow) - 1;
};

/** A row for each packet, as they came. Models of format 1 read this. */
export const inOrder: Layout = (packets, side, { rows, places, waveSizes }) => {
  const count = Math.min(side, packets.length);
  for (let index = 0; index < count; index++) {
    rows[index] = index;
    places[index] = 1 - 2 * direction(packets[index]);
    waveSizes[index] = packetSize(packets[index]);
  }
  return count;
};
