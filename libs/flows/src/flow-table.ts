import { ADDRESS_WORDS, compareAddresses, copyAddress, DESTINATION, type Packet, SOURCE } from '@flowsieve/packets';
import { KeyTable } from './key-table.ts';

// A key is the two ends in a fixed order, sides 0 and 1, so that both directions find it.
const PORTS = 2 * ADDRESS_WORDS;
const SUBSCRIBER_AND_PROTOCOL = PORTS + 1;
const KEY_WORDS = PORTS + 2;

/** Established flows are evicted only when fewer than one flow in this many is not. */
const YOUNG_SHARE = 16;
const EVICTION_SAMPLE = 32;

/** The flows in progress, as columns indexed by flow. A "half" is `2 * flow + side`: what one end sent. */
export class FlowTable extends KeyTable {
  /** The side that sent the packet of the last `findFlow`. */
  senderSide = 0;
  readonly clientSide: Uint8Array;
  readonly start: Float64Array;
  readonly end: Float64Array;
  /** In seconds of the capture clock. */
  readonly expiresAt: Int32Array;
  readonly packets: Float64Array;
  readonly bytes: Float64Array;
  private readonly established: Uint8Array;
  private establishedCount = 0;
  private evictionHand = 0;

  constructor(capacity: number) {
    super(KEY_WORDS, capacity);
    this.clientSide = new Uint8Array(capacity);
    this.start = new Float64Array(capacity);
    this.end = new Float64Array(capacity);
    this.expiresAt = new Int32Array(capacity);
    this.packets = new Float64Array(2 * capacity);
    this.bytes = new Float64Array(2 * capacity);
    this.established = new Uint8Array(capacity);
  }

  findFlow(packet: Packet, subscriber: number): number {
    const { key } = this;
    const { addresses, sourcePort, destinationPort } = packet;
    const inOrder = (compareAddresses(addresses, SOURCE, DESTINATION) || sourcePort - destinationPort) <= 0;
    this.senderSide = inOrder ? 0 : 1;
    copyAddress(addresses, inOrder ? SOURCE : DESTINATION, key, 0);
    copyAddress(addresses, inOrder ? DESTINATION : SOURCE, key, ADDRESS_WORDS);
    key[PORTS] = inOrder ? (sourcePort << 16) | destinationPort : (destinationPort << 16) | sourcePort;
    key[SUBSCRIBER_AND_PROTOCOL] = (subscriber << 8) | packet.protocol;
    return this.find();
  }

  override add(): number {
    const flow = super.add();
    this.start[flow] = Infinity;
    this.end[flow] = 0;
    this.packets[2 * flow] = this.packets[2 * flow + 1] = 0;
    this.bytes[2 * flow] = this.bytes[2 * flow + 1] = 0;
    return flow;
  }

  override remove(flow: number): void {
    this.establishedCount -= this.established[flow];
    this.established[flow] = 0;
    super.remove(flow);
  }

  /** Protects a flow from being pushed out by a scan or a flood. */
  establish(flow: number): void {
    this.establishedCount += 1 - this.established[flow];
    this.established[flow] = 1;
  }

  isEstablished(flow: number): boolean {
    return this.established[flow] === 1;
  }

  /** The flow to end early when the table is full. */
  chooseVictim(): number {
    if ((this.size - this.establishedCount) * YOUNG_SHARE >= this.size) {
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

  private advanceHand(): number {
    this.evictionHand = (this.evictionHand + 1) % this.capacity;
    return this.evictionHand;
  }
}
