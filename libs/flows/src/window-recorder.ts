import type { Packet } from '@flowsieve/packets';
import { FROM_SERVER, type PacketWindow, packPacket, WINDOW_PACKETS } from './packet-window.ts';
import { reservedArray } from './reserved-array.ts';

const FIRST_POOL_WINDOWS = 1024;

/**
 * Keeps each flow's first window and its latest few. Later windows start at 1, 2, 4, 8... times the window's length,
 * so they spread over a flow of any length at a fixed cost. Most flows need one window or none, so all draw on a pool.
 */
export class WindowRecorder {
  private readonly laterWindows: number;
  private pool = new Int32Array();
  private poolUsed = 0;
  /** Where free windows start. */
  private readonly free: number[] = [];
  /** For each flow, where its first window and each later one start in the pool. */
  private readonly starts: Int32Array;
  private readonly dataPackets: Uint32Array;
  private readonly lastTime: Float64Array;

  constructor(capacity: number, laterWindows: number) {
    this.laterWindows = laterWindows;
    this.starts = reservedArray(Int32Array, capacity * (1 + laterWindows));
    this.dataPackets = reservedArray(Uint32Array, capacity);
    this.lastTime = reservedArray(Float64Array, capacity);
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

  /** The first window, from `readFirst`, and the latest ones. */
  read(flow: number, first: PacketWindow, clientSide: number): PacketWindow[] {
    const windows = [first];
    const last = numberOf(this.dataPackets[flow] - 1);
    for (let number = Math.max(1, last - this.laterWindows + 1); number <= last; number++) {
      const packets = this.readPackets(flow, number, clientSide);
      windows.push({ isUdp: first.isUdp, atOpening: false, offset: offsetOf(number), packets });
    }
    return windows;
  }

  /** Gives `known`, the result of an earlier call, for as long as it holds, so that the models run it only once. */
  readFirst(
    flow: number,
    clientSide: number,
    isUdp: boolean,
    atOpening: boolean,
    known: PacketWindow | undefined,
  ): PacketWindow | undefined {
    const length = Math.min(WINDOW_PACKETS, this.dataPackets[flow]);
    if (length === 0) return undefined;
    const firstPacket = this.pool[this.starts[this.placeOf(flow, 0)]] ^ (clientSide * FROM_SERVER);
    if (known?.packets.length === length && known.packets[0] === firstPacket && known.atOpening === atOpening)
      return known;
    return { isUdp, atOpening, offset: 0, packets: this.readPackets(flow, 0, clientSide) };
  }

  release(flow: number): void {
    const count = this.dataPackets[flow];
    if (count === 0) return;
    for (let number = Math.min(numberOf(count - 1), this.laterWindows); number >= 0; number--) {
      this.free.push(this.starts[this.placeOf(flow, number)]);
    }
    this.dataPackets[flow] = 0;
  }

  private readPackets(flow: number, number: number, clientSide: number): number[] {
    const { pool } = this;
    const start = this.starts[this.placeOf(flow, number)];
    const flip = clientSide * FROM_SERVER;
    const packets = new Array<number>(Math.min(WINDOW_PACKETS, this.dataPackets[flow] - offsetOf(number)));
    for (let row = 0; row < packets.length; row++) packets[row] = pool[start + row] ^ flip;
    return packets;
  }

  private extendPool(): number {
    if (this.poolUsed === this.pool.length) {
      const larger = new Int32Array(Math.max(FIRST_POOL_WINDOWS * WINDOW_PACKETS, 4 * this.pool.length));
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
