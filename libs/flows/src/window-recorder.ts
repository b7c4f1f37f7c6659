import type { Frame } from '@flowsieve/packets';
import { FROM_SERVER, type PacketWindow, packPacket, WINDOW_PACKETS } from './packet-window.ts';

/**
 * Keeps each flow's first window and its latest few. Later windows start at 1, 2, 4, 8... times the window's length,
 * so they spread over a flow of any length at a fixed cost.
 */
export class WindowRecorder {
  private readonly laterWindows: number;
  /** One array for each kept window, so that short flows touch only the first. */
  private readonly windows: Int32Array[];
  private readonly dataPackets: Uint32Array;
  private readonly lastTime: Float64Array;

  constructor(capacity: number, laterWindows: number) {
    this.laterWindows = laterWindows;
    this.windows = Array.from({ length: 1 + laterWindows }, () => new Int32Array(capacity * WINDOW_PACKETS));
    this.dataPackets = new Uint32Array(capacity);
    this.lastTime = new Float64Array(capacity);
  }

  open(flow: number): void {
    this.dataPackets[flow] = 0;
  }

  count(flow: number): number {
    return this.dataPackets[flow];
  }

  /** Sides are stored as they are, and turned into client and server on reading, when that is known best. */
  add(flow: number, side: number, size: number, frame: Frame): void {
    const index = this.dataPackets[flow]++;
    const number = 32 - Math.clz32((index / WINDOW_PACKETS) | 0);
    const row = index - startOf(number);
    const latest = index === 0 ? frame.time : this.lastTime[flow];
    if (row < WINDOW_PACKETS) {
      this.storeOf(number)[flow * WINDOW_PACKETS + row] = packPacket(size, side === 1, frame.time - latest);
    }
    this.lastTime[flow] = frame.time;
  }

  read(flow: number, clientSide: number, isUdp: boolean, sawOpening: boolean): PacketWindow[] {
    const count = this.dataPackets[flow];
    const windows: PacketWindow[] = [];
    if (count === 0) return windows;
    const last = 32 - Math.clz32(((count - 1) / WINDOW_PACKETS) | 0);
    const flip = clientSide === 0 ? 0 : FROM_SERVER;
    for (let number = 0; number <= last; number = Math.max(number + 1, last - this.laterWindows + 1)) {
      const offset = startOf(number);
      const store = this.storeOf(number);
      const packets = new Array<number>(Math.min(WINDOW_PACKETS, count - offset));
      for (let row = 0; row < packets.length; row++) packets[row] = store[flow * WINDOW_PACKETS + row] ^ flip;
      windows.push({ isUdp, atOpening: sawOpening && number === 0, offset, packets });
    }
    return windows;
  }

  private storeOf(number: number): Int32Array {
    return this.windows[number === 0 ? 0 : 1 + ((number - 1) % this.laterWindows)];
  }
}

function startOf(number: number): number {
  return number === 0 ? 0 : WINDOW_PACKETS << (number - 1);
}
