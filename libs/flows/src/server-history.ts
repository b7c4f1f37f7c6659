import { ADDRESS_WORDS, copyAddress } from '@flowsieve/packets';
import type { FlowTable } from './flow-table.ts';
import { KeyTable } from './key-table.ts';
import type { PacketWindow } from './packet-window.ts';
import { NOT_FOUND } from './slot-table.ts';

/** Pairs of a device and a server. Each may hold three windows, about 1 kB. */
const MAX_PAIRS = 1 << 15;
const SUBSCRIBER = 2 * ADDRESS_WORDS;
const ENDED = -1;
const WINDOWS_PER_REPORT = 2;

interface Opening {
  /** While the flow lasts, its window is still in the recorder. */
  flow: number;
  window: PacketWindow | undefined;
  /** Until it ends. The pair may have left the table by then. */
  pair: Pair | undefined;
}

/** The latest openings between a device and a server. Three, since one may be the flow's own. */
interface Pair {
  latest: Opening | undefined;
  second: Opening | undefined;
  third: Opening | undefined;
}

/** Knows the latest flows that each device opened to each server. They are mostly of one kind. */
export class ServerHistory {
  private readonly table: FlowTable;
  private readonly readLive: (flow: number) => PacketWindow | undefined;
  private readonly keys = new KeyTable(SUBSCRIBER + 1, MAX_PAIRS);
  private readonly pairs: Pair[] = [];
  private readonly openings: (Opening | undefined)[] = [];

  /** `readLive` gives the first window of a flow that has not ended. */
  constructor(table: FlowTable, readLive: (flow: number) => PacketWindow | undefined) {
    this.table = table;
    this.readLive = readLive;
  }

  /** Keeps the array free of holes, which would make V8 turn it into a dictionary. */
  reset(flow: number): void {
    this.openings[flow] = undefined;
  }

  /** Call when a flow's first window begins. */
  open(flow: number): void {
    const slot = this.keyOf(flow).findOrAdd();
    if (this.keys.wasAdded) this.pairs[slot] = { latest: undefined, second: undefined, third: undefined };
    const pair = this.pairs[slot];
    pair.third = pair.second;
    pair.second = pair.latest;
    pair.latest = this.openings[flow] = { flow, window: undefined, pair };
  }

  /** The first windows of the pair's latest other flows, whether they began before this one or after it. */
  earlierWindows(flow: number): PacketWindow[] {
    const own = this.openings[flow];
    const pair = own?.pair ?? this.findPair(flow);
    const windows: PacketWindow[] = [];
    if (!pair) return windows;
    if (pair.latest !== own) this.collect(pair.latest, windows);
    if (pair.second !== own) this.collect(pair.second, windows);
    if (pair.third !== own && windows.length < WINDOWS_PER_REPORT) this.collect(pair.third, windows);
    return windows;
  }

  /** The flow's own first window, as it was when another flow last asked for it. */
  lastRead(flow: number): PacketWindow | undefined {
    return this.openings[flow]?.window;
  }

  /** Ends a flow, whose first window was `own`. */
  close(flow: number, own: PacketWindow | undefined): void {
    const opening = this.openings[flow];
    if (!opening) return;
    opening.flow = ENDED;
    opening.window = own;
    this.openings[flow] = opening.pair = undefined;
  }

  clear(): void {
    this.keys.clear();
  }

  private findPair(flow: number): Pair | undefined {
    const slot = this.keyOf(flow).find();
    return slot === NOT_FOUND ? undefined : this.pairs[slot];
  }

  private keyOf(flow: number): KeyTable {
    const { table, keys } = this;
    const client = table.clientSide(flow);
    copyAddress(table.rows.words, table.addressAt(flow, client), keys.key, 0);
    copyAddress(table.rows.words, table.addressAt(flow, 1 - client), keys.key, ADDRESS_WORDS);
    keys.key[SUBSCRIBER] = table.subscriber(flow);
    return keys;
  }

  private collect(opening: Opening | undefined, windows: PacketWindow[]): void {
    if (!opening) return;
    if (opening.flow !== ENDED) opening.window = this.readLive(opening.flow);
    if (opening.window) windows.push(opening.window);
  }
}
