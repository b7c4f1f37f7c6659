import { Fragment, type Frame, Packet, PacketDecoder } from '@flowsieve/packets';
import type { CaptureClock } from './capture-clock.ts';
import { EarlyFragments } from './early-fragments.ts';
import { BATCH_PACKETS, type FlowTable } from './flow-table.ts';
import { Fragments } from './fragments.ts';
import type { Subscribers } from './subscribers/circuits.ts';
import type { TrackerCounters } from './tracker-options.ts';

const OTHER_SHARD = -1;

/** What the intake needs of a tracker. It replaces its clock and its counters for each capture. */
export interface PacketTaker {
  readonly clock: CaptureClock;
  readonly counters: TrackerCounters;
  track(packet: Packet, subscriber: number, hash: number): void;
  /** `track` gets this packet later, out of the capture's order. */
  hold(packet: Packet): void;
}

/** Decodes frames, and hands on each packet with its subscriber and its flow's hash. */
export class PacketIntake {
  private readonly taker: PacketTaker;
  private readonly table: FlowTable;
  private readonly subscribers: Subscribers;
  private readonly decoder = new PacketDecoder();
  private readonly fragments = new Fragments();
  private readonly earlyFragments = new EarlyFragments();
  /** Decoded packets wait here, so that the table can fetch their flows together. */
  private readonly packets = Array.from({ length: BATCH_PACKETS }, () => new Packet());
  private readonly packetSubscribers = new Int32Array(BATCH_PACKETS);
  private readonly packetHashes = new Int32Array(BATCH_PACKETS);
  private waiting = 0;

  constructor(taker: PacketTaker, table: FlowTable, subscribers: Subscribers) {
    this.taker = taker;
    this.table = table;
    this.subscribers = subscribers;
  }

  /** The frame's bytes must stay as they are until `flush`. */
  readonly addFrame = (frame: Frame): void => {
    const { waiting } = this;
    const { counters } = this.taker;
    const packet = this.packets[waiting];
    counters.frames++;
    if (!this.decoder.decode(frame, packet)) {
      counters.notIp++;
      return;
    }
    if (packet.fragment !== Fragment.none && this.holdIfEarly(frame, packet)) return;
    const subscriber = this.subscriberOf(packet);
    if (subscriber !== OTHER_SHARD) {
      this.packetSubscribers[waiting] = subscriber;
      this.packetHashes[waiting] = this.table.hash(packet, subscriber);
      if (++this.waiting === BATCH_PACKETS) this.flush();
    }
    if (!this.earlyFragments.isEmpty) this.release(this.earlyFragments.takeAfter(packet));
  };

  flush(): void {
    const { waiting, packets, packetSubscribers, packetHashes, taker } = this;
    this.waiting = 0;
    this.table.warm(packetHashes, waiting);
    for (let index = 0; index < waiting; index++)
      taker.track(packets[index], packetSubscribers[index], packetHashes[index]);
  }

  idle(microseconds: number): void {
    this.release(this.earlyFragments.takeAfterIdle(microseconds));
  }

  /** Also gives up on the first fragments that others wait for. */
  flushAll(): void {
    this.flush();
    this.release(this.earlyFragments.takeAll());
  }

  clear(): void {
    this.fragments.clear();
  }

  private subscriberOf(packet: Packet): number {
    const { subscribers, taker } = this;
    let subscriber = subscribers.identify(packet);
    if (packet.fragment !== Fragment.none) subscriber = this.fragments.join(packet, subscriber, taker.clock.seconds);
    if (subscribers.isOurs(subscriber)) return subscriber;
    taker.counters.otherShards++;
    return OTHER_SHARD;
  }

  private holdIfEarly(frame: Frame, packet: Packet): boolean {
    const held = this.fragments.isEarly(packet, this.taker.clock.seconds) && this.earlyFragments.hold(frame);
    if (!held) return false;
    this.flush();
    this.taker.hold(held);
    return true;
  }

  private release(packets: Packet[]): void {
    for (const packet of packets) {
      this.flush();
      const subscriber = this.subscriberOf(packet);
      if (subscriber !== OTHER_SHARD) this.taker.track(packet, subscriber, this.table.hash(packet, subscriber));
    }
  }
}
