import { ADDRESS_WORDS, copyAddress } from '@flowsieve/packets';
import type { FlowTable } from './flow-table.ts';
import { KeyTable } from './key-table.ts';
import type { PacketWindow } from './packet-window.ts';

/** Pairs of a device and a server. Each may hold two windows, about 1 kB. */
const MAX_PAIRS = 1 << 15;
const SUBSCRIBER = 2 * ADDRESS_WORDS;
const ENDED = -1;

interface Opening {
  /** While the flow lasts, its window is still in the recorder. */
  flow: number;
  window: PacketWindow | undefined;
  /** The openings before it, until it ends. */
  previous: Opening | undefined;
  second: Opening | undefined;
}

/** Links each flow to the two that its device opened to the same server before it. They are mostly of its kind. */
export class ServerHistory {
  private readonly table: FlowTable;
  private readonly readLive: (flow: number) => PacketWindow | undefined;
  private readonly pairs = new KeyTable(SUBSCRIBER + 1, MAX_PAIRS);
  /** The two latest openings of each pair. */
  private readonly latest: (Opening | undefined)[] = [];
  private readonly secondLatest: (Opening | undefined)[] = [];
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
    const { table, pairs } = this;
    const client = table.clientSide(flow);
    copyAddress(table.rows.words, table.addressAt(flow, client), pairs.key, 0);
    copyAddress(table.rows.words, table.addressAt(flow, 1 - client), pairs.key, ADDRESS_WORDS);
    pairs.key[SUBSCRIBER] = table.subscriber(flow);
    const pair = pairs.findOrAdd();
    const previous = pairs.wasAdded ? undefined : this.latest[pair];
    const second = pairs.wasAdded ? undefined : this.secondLatest[pair];
    this.secondLatest[pair] = previous;
    this.latest[pair] = this.openings[flow] = { flow, window: undefined, previous, second };
  }

  /** The first windows of the flows before this one. */
  earlierWindows(flow: number): PacketWindow[] {
    const windows: PacketWindow[] = [];
    this.collect(this.openings[flow]?.previous, windows);
    this.collect(this.openings[flow]?.second, windows);
    return windows;
  }

  /** The flow's own first window, as it was when a later flow last asked for it. */
  lastRead(flow: number): PacketWindow | undefined {
    return this.openings[flow]?.window;
  }

  /** Ends a flow, whose first window was `own`. */
  close(flow: number, own: PacketWindow | undefined): void {
    const opening = this.openings[flow];
    if (!opening) return;
    opening.flow = ENDED;
    opening.window = own;
    this.openings[flow] = opening.previous = opening.second = undefined;
  }

  clear(): void {
    this.pairs.clear();
  }

  private collect(opening: Opening | undefined, windows: PacketWindow[]): void {
    if (!opening) return;
    if (opening.flow !== ENDED) opening.window = this.readLive(opening.flow);
    if (opening.window) windows.push(opening.window);
  }
}
