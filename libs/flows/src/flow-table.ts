import { ADDRESS_WORDS, DESTINATION, isSameAddress, type Packet, SOURCE } from '@flowsieve/packets';
import { hashMultiplier, NOT_FOUND, SlotTable } from './slot-table.ts';

// A key is both addresses, then these. Side 0 is the end that was seen first.
const PORTS = 2 * ADDRESS_WORDS;
const SUBSCRIBER_AND_PROTOCOL = PORTS + 1;
const KEY_WORDS = PORTS + 2;

/** A scan or a SYN flood gets no further than this. */
const ESTABLISHED_DATA_PACKETS = 2;
/** Established flows are evicted only when fewer than one flow in this many is not. */
const YOUNG_SHARE = 16;
const EVICTION_SAMPLE = 32;

/** The flows in progress, as columns indexed by flow. A "half" is `2 * flow + side`: what one end sent. */
export class FlowTable {
  readonly slots: SlotTable;
  readonly keys: Int32Array;
  /** The side that sent the packet of the last `find` or `add`. */
  senderSide = 0;
  readonly clientSide: Uint8Array;
  readonly start: Float64Array;
  readonly end: Float64Array;
  /** In seconds of the capture clock. */
  readonly expiresAt: Int32Array;
  readonly packets: Float64Array;
  readonly bytes: Float64Array;
  /** Counted only until the flow is established. */
  private readonly dataPackets: Uint8Array;
  private establishedCount = 0;
  private evictionHand = 0;
  private readonly multiplier = hashMultiplier();

  constructor(capacity: number) {
    this.slots = new SlotTable(capacity);
    this.keys = new Int32Array(KEY_WORDS * capacity);
    this.clientSide = new Uint8Array(capacity);
    this.start = new Float64Array(capacity);
    this.end = new Float64Array(capacity);
    this.expiresAt = new Int32Array(capacity);
    this.packets = new Float64Array(2 * capacity);
    this.bytes = new Float64Array(2 * capacity);
    this.dataPackets = new Uint8Array(capacity);
  }

  find({ addresses, sourcePort, destinationPort, protocol }: Packet, subscriber: number): number {
    const { keys, slots } = this;
    const owner = (subscriber << 8) | protocol;
    const sum = this.hashEnd(addresses, SOURCE, sourcePort) + this.hashEnd(addresses, DESTINATION, destinationPort);
    for (let flow = slots.first((sum + owner) | 0); flow !== NOT_FOUND; flow = slots.next(flow)) {
      const at = flow * KEY_WORDS;
      const ports = keys[at + PORTS];
      const side = ports === ((sourcePort << 16) | destinationPort) && isSameAddress(keys, at, addresses, SOURCE) ? 0 : 1;
      const isMatch =
        keys[at + SUBSCRIBER_AND_PROTOCOL] === owner &&
        isSameAddress(keys, this.addressAt(flow, 1 - side), addresses, DESTINATION) &&
        (side === 0 ||
          (ports === ((destinationPort << 16) | sourcePort) && isSameAddress(keys, at + ADDRESS_WORDS, addresses, SOURCE)));
      this.senderSide = side;
      if (isMatch) return flow;
    }
    return NOT_FOUND;
  }

  /** Adds the flow that the last `find` looked for. The caller has made room. */
  add(packet: Packet, subscriber: number): number {
    const flow = this.slots.add();
    const at = flow * KEY_WORDS;
    for (let word = 0; word < PORTS; word++) this.keys[at + word] = packet.addresses[word];
    this.keys[at + PORTS] = (packet.sourcePort << 16) | packet.destinationPort;
    this.keys[at + SUBSCRIBER_AND_PROTOCOL] = (subscriber << 8) | packet.protocol;
    this.senderSide = 0;
    this.start[flow] = Infinity;
    this.end[flow] = 0;
    this.packets[2 * flow] = this.packets[2 * flow + 1] = 0;
    this.bytes[2 * flow] = this.bytes[2 * flow + 1] = 0;
    return flow;
  }

  remove(flow: number): void {
    if (this.isEstablished(flow)) this.establishedCount--;
    this.dataPackets[flow] = 0;
    this.slots.remove(flow);
  }

  countDataPacket(flow: number): void {
    if (!this.isEstablished(flow) && ++this.dataPackets[flow] === ESTABLISHED_DATA_PACKETS) this.establishedCount++;
  }

  hasData(flow: number): boolean {
    return this.dataPackets[flow] > 0;
  }

  /** The flow to end early when the table is full. */
  chooseVictim(): number {
    if ((this.slots.size - this.establishedCount) * YOUNG_SHARE >= this.slots.size) {
      for (;;) {
        const flow = this.advanceHand();
        if (!this.isEstablished(flow)) return flow;
      }
    }
    let victim = this.advanceHand();
    for (let count = 1; count < EVICTION_SAMPLE; count++) {
      const flow = this.advanceHand();
      if (this.end[flow] < this.end[victim]) victim = flow;
    }
    return victim;
  }

  /** Where a side's address starts in `keys`. */
  addressAt(flow: number, side: number): number {
    return flow * KEY_WORDS + side * ADDRESS_WORDS;
  }

  port(flow: number, side: number): number {
    return (this.keys[flow * KEY_WORDS + PORTS] >>> (side === 0 ? 16 : 0)) & 0xffff;
  }

  protocol(flow: number): number {
    return this.keys[flow * KEY_WORDS + SUBSCRIBER_AND_PROTOCOL] & 0xff;
  }

  subscriber(flow: number): number {
    return this.keys[flow * KEY_WORDS + SUBSCRIBER_AND_PROTOCOL] >>> 8;
  }

  /** The sum of both ends' hashes is the same in both directions. */
  private hashEnd(addresses: Int32Array, at: number, port: number): number {
    const { multiplier } = this;
    let hash = Math.imul(addresses[at] ^ port, multiplier);
    hash = Math.imul(hash ^ (hash >>> 15) ^ addresses[at + 1], multiplier);
    hash = Math.imul(hash ^ (hash >>> 15) ^ addresses[at + 2], multiplier);
    return Math.imul(hash ^ (hash >>> 15) ^ addresses[at + 3], multiplier);
  }

  private isEstablished(flow: number): boolean {
    return this.dataPackets[flow] === ESTABLISHED_DATA_PACKETS;
  }

  private advanceHand(): number {
    this.evictionHand = (this.evictionHand + 1) % this.slots.capacity;
    return this.evictionHand;
  }
}
