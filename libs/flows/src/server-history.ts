import { ADDRESS_WORDS, copyAddress } from '@flowsieve/packets';
import type { FlowTable } from './flow-table.ts';
import { KeyTable } from './key-table.ts';
import type { PacketWindow } from './packet-window.ts';
import { NOT_FOUND } from './slot-table.ts';

/** Pairs of a device and a server. Each may hold three windows, about 1.5 kB. */
const MAX_PAIRS = 1 << 15;
const SUBSCRIBER = 2 * ADDRESS_WORDS;
const ENDED = -1;

interface Opening {
  /** While the flow lasts, its window is still in the recorder. */
  flow: number;
  window: PacketWindow | undefined;
}

/** Links each flow to the two that its device opened to the same server before it. They are mostly of its kind. */
export class ServerHistory {
  private readonly table: FlowTable;
  private readonly pairs = new KeyTable(SUBSCRIBER + 1, MAX_PAIRS);
  /** For each pair and for each flow: the newest opening first. A flow's own is the newest of its three. */
  private byPair: Opening[][] = [];
  private readonly byFlow = new Map<number, Opening[]>();

  constructor(table: FlowTable) {
    this.table = table;
  }

  /** Call when a flow's first window begins. */
  open(flow: number): void {
    const { table, pairs } = this;
    const client = table.clientSide(flow);
    copyAddress(table.rows.words, table.addressAt(flow, client), pairs.key, 0);
    copyAddress(table.rows.words, table.addressAt(flow, 1 - client), pairs.key, ADDRESS_WORDS);
    pairs.key[SUBSCRIBER] = table.subscriber(flow);
    const known = pairs.find();
    const earlier = known === NOT_FOUND ? [] : this.byPair[known].slice(0, 2);
    const openings = [{ flow, window: undefined }, ...earlier];
    this.byPair[pairs.findOrAdd()] = openings;
    this.byFlow.set(flow, openings);
  }

  /** Ends a flow, whose first window was `own`, and returns the first windows of the flows before it. */
  close(flow: number, own: PacketWindow | undefined, readLive: (flow: number) => PacketWindow | undefined): PacketWindow[] {
    const openings = this.byFlow.get(flow);
    const windows: PacketWindow[] = [];
    if (!openings) return windows;
    this.byFlow.delete(flow);
    openings[0].flow = ENDED;
    openings[0].window = own;
    for (let index = 1; own && index < openings.length; index++) {
      const window = openings[index].flow === ENDED ? openings[index].window : readLive(openings[index].flow);
      if (window) windows.push(window);
    }
    return windows;
  }

  clear(): void {
    this.pairs.clear();
    this.byPair = [];
  }
}
