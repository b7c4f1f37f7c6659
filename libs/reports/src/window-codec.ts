import type { PacketWindow } from '@flowsieve/flows';
import type { Window } from '@flowsieve/proto/reports';

export const PACKED_BYTES = 3;
const PACKED_MASK = 2 ** 20 - 1;
const NO_WINDOWS: PacketWindow[] = [];

export function packWindow({ packets, isUdp, atOpening, offset }: PacketWindow): Window {
  const bytes = Buffer.allocUnsafe(PACKED_BYTES * packets.length);
  for (let row = 0, at = 0; row < packets.length; row++, at += PACKED_BYTES) {
    bytes[at] = packets[row];
    bytes[at + 1] = packets[row] >> 8;
    bytes[at + 2] = packets[row] >> 16;
  }
  return { packets: bytes, isUdp, atOpening, offset };
}

/** For one message. Its flows to one server carry each other's windows, and the models run each object once. */
export class WindowReader {
  private readonly byHash = new Map<number, PacketWindow>();

  read(windows: readonly Window[]): PacketWindow[] {
    if (windows.length === 0) return NO_WINDOWS;
    const unpacked = new Array<PacketWindow>(windows.length);
    for (let index = 0; index < windows.length; index++) unpacked[index] = this.unpack(windows[index]);
    return unpacked;
  }

  private unpack({ packets: bytes, isUdp, atOpening, offset }: Window): PacketWindow {
    const packets = new Array<number>(bytes.length / PACKED_BYTES);
    let hash = 0;
    for (let row = 0, at = 0; row < packets.length; row++, at += PACKED_BYTES) {
      packets[row] = (bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16)) & PACKED_MASK;
      hash = Math.imul(hash ^ packets[row], 0x9e3779b1) >> 2;
    }
    const window = { isUdp, atOpening, offset, packets };
    const known = this.byHash.get(hash);
    if (known && isSameWindow(known, window)) return known;
    this.byHash.set(hash, window);
    return window;
  }
}

function isSameWindow(one: PacketWindow, other: PacketWindow): boolean {
  if (one.isUdp !== other.isUdp || one.atOpening !== other.atOpening || one.offset !== other.offset) return false;
  let row = 0;
  while (row < one.packets.length && one.packets[row] === other.packets[row]) row++;
  return row === one.packets.length && row === other.packets.length;
}
