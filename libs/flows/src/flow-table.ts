import { ADDRESS_WORDS, DESTINATION, isSameAddress, type Packet, SOURCE } from '@flowsieve/packets';
import {
  ADDRESS_PAIR,
  CLIENT_SIDE,
  DATA_PACKETS,
  FlowRows,
  PORTS,
  ROW_WORDS,
  SUBSCRIBER_AND_PROTOCOL,
} from './flow-rows.ts';
import { hashMultiplier, NOT_FOUND, SlotTable } from './slot-table.ts';

/** A flow with data is established at this many packets, if both sides have sent. A question and its answer are fewer. */
const ESTABLISHED_PACKETS = 4;
/** A capture may show one direction only. A scan or a flood of new flows gets no further than this. */
const ESTABLISHED_DATA_PACKETS = 20;
/** Established flows are evicted only when fewer than one flow in this many is not. */
const YOUNG_SHARE = 16;
const EVICTION_SAMPLE = 32;
/** The most packets that `warm` takes. */
export const BATCH_PACKETS = 32;

/** The flows in progress, keyed by subscriber, protocol and both ends. */
export class FlowTable {
  readonly slots: SlotTable;
  readonly rows: FlowRows;
  /** The side that sent the packet of the last `find` or `add`. */
  senderSide = 0;
  private readonly candidates = new Int32Array(BATCH_PACKETS);
  private establishedCount = 0;
  private evictionHand = 0;
  private readonly multiplier = hashMultiplier();

  constructor(capacity: number) {
    this.slots = new SlotTable(capacity);
    this.rows = new FlowRows(capacity);
  }

  /** The same for both directions. */
  hash({ addresses, sourcePort, destinationPort, protocol }: Packet, subscriber: number): number {
    const ends = this.hashEnd(addresses, SOURCE, sourcePort) + this.hashEnd(addresses, DESTINATION, destinationPort);
    return (ends + (subscriber << 8) + protocol) | 0;
  }

  /** Reads the rows that these hashes lead to. In a short loop the cache misses overlap, and one by one they do not. */
  warm(hashes: Int32Array, count: number): void {
    const { slots, candidates } = this;
    const { words } = this.rows;
    for (let index = 0; index < count; index++) candidates[index] = slots.first(hashes[index]);
    for (let index = 0; index < count; index++) {
      const row = Math.max(0, candidates[index]) * ROW_WORDS;
      // Stored, or the compiler would drop the reads.
      candidates[index] = words[row] ^ words[row + ROW_WORDS / 2] ^ words[row + ROW_WORDS - 1];
    }
  }

  find({ addresses, sourcePort, destinationPort, protocol }: Packet, subscriber: number, hash: number): number {
    const { slots } = this;
    const { words } = this.rows;
    const owner = (subscriber << 8) | protocol;
    for (let flow = slots.first(hash); flow !== NOT_FOUND; flow = slots.next(flow)) {
      if (words[flow * ROW_WORDS + SUBSCRIBER_AND_PROTOCOL] !== owner) continue;
      const ports = words[flow * ROW_WORDS + PORTS];
      for (let side = 0; side < 2; side++) {
        if (
          ports === (side === 0 ? (sourcePort << 16) | destinationPort : (destinationPort << 16) | sourcePort) &&
          isSameAddress(words, this.addressAt(flow, side), addresses, SOURCE) &&
          isSameAddress(words, this.addressAt(flow, 1 - side), addresses, DESTINATION)
        ) {
          this.senderSide = side;
          return flow;
        }
      }
    }
    return NOT_FOUND;
  }

  /** The caller has made room. */
  add(packet: Packet, subscriber: number, hash: number): number {
    const { rows } = this;
    const flow = this.slots.add(hash);
    rows.clear(flow);
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++)
      rows.setWord(flow, ADDRESS_PAIR + word, packet.addresses[word]);
    rows.setWord(flow, PORTS, (packet.sourcePort << 16) | packet.destinationPort);
    rows.setWord(flow, SUBSCRIBER_AND_PROTOCOL, (subscriber << 8) | packet.protocol);
    this.senderSide = 0;
    return flow;
  }

  remove(flow: number): void {
    if (this.isEstablished(flow)) this.establishedCount--;
    this.slots.remove(flow);
  }

  /** Counts only until the flow is established. */
  countDataPacket(flow: number): void {
    if (this.isEstablished(flow)) return;
    const { rows } = this;
    const first = rows.packets(flow, 0);
    const second = rows.packets(flow, 1);
    const isExchange = first > 0 && second > 0 && first + second >= ESTABLISHED_PACKETS;
    rows.setByte(flow, DATA_PACKETS, isExchange ? ESTABLISHED_DATA_PACKETS : rows.byte(flow, DATA_PACKETS) + 1);
    if (this.isEstablished(flow)) this.establishedCount++;
  }

  /** The flow to end early when the table is full. */
  chooseVictim(): number {
    const { rows, slots } = this;
    if ((slots.size - this.establishedCount) * YOUNG_SHARE >= slots.size) {
      for (;;) {
        const flow = this.advanceHand();
        if (!this.isEstablished(flow)) return flow;
      }
    }
    let victim = this.advanceHand();
    for (let count = 1; count < EVICTION_SAMPLE; count++) {
      const flow = this.advanceHand();
      if (rows.end(flow) < rows.end(victim)) victim = flow;
    }
    return victim;
  }

  /** Where a side's address starts in `rows.words`. */
  addressAt(flow: number, side: number): number {
    return flow * ROW_WORDS + ADDRESS_PAIR + side * ADDRESS_WORDS;
  }

  clientSide(flow: number): number {
    return this.rows.byte(flow, CLIENT_SIDE);
  }

  port(flow: number, side: number): number {
    return (this.rows.word(flow, PORTS) >>> (16 - 16 * side)) & 0xffff;
  }

  protocol(flow: number): number {
    return this.rows.word(flow, SUBSCRIBER_AND_PROTOCOL) & 0xff;
  }

  subscriber(flow: number): number {
    return this.rows.word(flow, SUBSCRIBER_AND_PROTOCOL) >>> 8;
  }

  private hashEnd(addresses: Int32Array, at: number, port: number): number {
    const { multiplier } = this;
    let hash = Math.imul(addresses[at] ^ port, multiplier);
    hash = Math.imul(hash ^ (hash >>> 15) ^ addresses[at + 1], multiplier);
    hash = Math.imul(hash ^ (hash >>> 15) ^ addresses[at + 2], multiplier);
    return Math.imul(hash ^ (hash >>> 15) ^ addresses[at + 3], multiplier);
  }

  private isEstablished(flow: number): boolean {
    return this.rows.byte(flow, DATA_PACKETS) === ESTABLISHED_DATA_PACKETS;
  }

  private advanceHand(): number {
    this.evictionHand = (this.evictionHand + 1) % this.slots.capacity;
    return this.evictionHand;
  }
}
