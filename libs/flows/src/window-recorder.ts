import type { Packet } from '@flowsieve/packets';
import { FROM_SERVER, type PacketWindow, packPacket, WINDOW_PACKETS } from './packet-window.ts';

/**
 * Keeps each flow's first window and its latest few. Later windows start at 1, 2, 4, 8... times the window's length,
 * so they spread over a flow of any length at a fixed cost. Most flows need one window or none, so all draw on a pool.
 */
export class WindowRecorder {
  private readonly laterWindows: number;
  private pool = new Int32Array(1024 * WINDOW_PACKETS);
  private poolUsed = 0;
  /** Where free windows start. */
  private readonly free: number[] = [];
  /** For each flow, where its first window and each later one start in the pool. */
  private readonly starts: Int32Array;
  private readonly dataPackets: Uint32Array;
  private readonly lastTime: Float64Array;

  constructor(capacity: number, laterWindows: number) {
    this.laterWindows = laterWindows;
    this.starts = new Int32Array(capacity * (1 + laterWindows));
    this.dataPackets = new Uint32Array(capacity);
    this.lastTime = new Float64Array(capacity);
  }

  count(flow: number): number {
    return this.dataPackets[flow];
  }

  /** Sides are stored as they are, and turned into client and server on reading, when that is known best. */
  add(flow: number, side: number, size: number, packet: Packet): void {
    const index = this.dataPackets[flow]++;
    const number = numberOf(index);
    const row = index - offsetOf(number);
    if (row < WINDOW_PACKETS) {
      const place = this.placeOf(flow, number);
      if (row === 0 && number <= this.laterWindows) this.starts[place] = this.free.pop() ?? this.extendPool();
      this.pool[this.starts[place] + row] = packPacket(
        size,
        side === 1,
        index === 0 ? 0 : packet.time - this.lastTime[flow],
      );
    }
    this.lastTime[flow] = packet.time;
  }

  read(flow: number, clientSide: number, isUdp: boolean, sawOpening: boolean): PacketWindow[] {
    const count = this.dataPackets[flow];
    const windows: PacketWindow[] = [];
    const last = count === 0 ? -1 : numberOf(count - 1);
    const flip = clientSide === 0 ? 0 : FROM_SERVER;
    for (let number = 0; number <= last; number = Math.max(number + 1, last - this.laterWindows + 1)) {
      const offset = offsetOf(number);
      const start = this.starts[this.placeOf(flow, number)];
      const packets = new Array<number>(Math.min(WINDOW_PACKETS, count - offset));
      for (let row = 0; row < packets.length; row++) packets[row] = this.pool[start + row] ^ flip;
      windows.push({ isUdp, atOpening: sawOpening && number === 0, offset, packets });
    }
    return windows;
  }

  release(flow: number): void {
    const count = this.dataPackets[flow];
    if (count === 0) return;
    for (let number = Math.min(numberOf(count - 1), this.laterWindows); number >= 0; number--) {
      this.free.push(this.starts[this.placeOf(flow, number)]);
    }
    this.dataPackets[flow] = 0;
  }

  private extendPool(): number {
    if (this.poolUsed === this.pool.length) {
      const larger = new Int32Array(4 * this.pool.length);
      larger.set(this.pool);
      this.pool = larger;
    }
    return (this.poolUsed += WINDOW_PACKETS) - WINDOW_PACKETS;
  }

  private placeOf(flow: number, number: number): number {
    return flow * (1 + this.laterWindows) + (number === 0 ? 0 : 1 + ((number - 1) % this.laterWindows));
  }
}

/** Where the first window after this data packet starts. */
export function nextWindowOffset(index: number): number {
  return WINDOW_PACKETS * 2 ** numberOf(index);
}

/** The latest window that starts at or before this data packet. */
function numberOf(index: number): number {
  return 32 - Math.clz32((index / WINDOW_PACKETS) | 0);
}

function offsetOf(number: number): number {
  return number === 0 ? 0 : WINDOW_PACKETS << (number - 1);
}
