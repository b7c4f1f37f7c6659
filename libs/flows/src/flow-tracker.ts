import { DNS_PORT } from '@flowsieve/inspect';
import { Fragment, type Frame, IpProtocol, Packet, PacketDecoder, TcpFlag } from '@flowsieve/packets';
import { CaptureClock } from './capture-clock.ts';
import { isCopy } from './duplicate-filter.ts';
import { FlowRecorder } from './flow-recorder.ts';
import type { FlowReport } from './flow-report.ts';
import { CLIENT_SIDE, DATA_PACKETS, EXPIRES_AT } from './flow-rows.ts';
import { BATCH_PACKETS, FlowTable } from './flow-table.ts';
import { Fragments } from './fragments.ts';
import { Orientation } from './orientation.ts';
import { NOT_FOUND } from './slot-table.ts';
import { Subscribers } from './subscribers.ts';
import { DEFAULT_MAX_FLOWS, TrackerCounters, type TrackerOptions } from './tracker-options.ts';

/** Push and device connections send keep-alives up to 28 minutes apart. */
const OPEN_TCP_IDLE_SECONDS = 30 * 60;
/** Outlasts repeated SYNs and FINs, and the mappings that NATs keep for UDP. */
const IDLE_SECONDS = 120;
const DNS_IDLE_SECONDS = 15;
const END_OF_TIME = 2 ** 30;
/** The table is searched for idle flows in steps, so that expiry never pauses the stream. */
const SWEEP_SLOTS = 1024;
const SWEEP_PAUSE_SECONDS = 30;

/** Turns frames into flow reports. */
export class FlowTracker {
  counters = new TrackerCounters();
  /** Of the flows that have ended, for the caller to take out. Kept apart, so that the models get full batches. */
  readonly settled: FlowReport[] = [];
  readonly unsettled: FlowReport[] = [];
  private readonly decoder = new PacketDecoder();
  private clock = new CaptureClock();
  private readonly subscribers = new Subscribers();
  private readonly fragments = new Fragments();
  private readonly orientation: Orientation;
  private readonly table: FlowTable;
  private readonly recorder: FlowRecorder;
  /** Decoded packets wait here, so that the table can fetch their flows together. */
  private readonly packets = Array.from({ length: BATCH_PACKETS }, () => new Packet());
  private readonly packetSubscribers = new Int32Array(BATCH_PACKETS);
  private readonly packetHashes = new Int32Array(BATCH_PACKETS);
  private waiting = 0;
  private sweepHand = 0;
  private nextSweepAt = 0;
  private drainHand = 0;

  constructor(options: TrackerOptions) {
    this.orientation = new Orientation(options.homeNetworks ?? []);
    this.table = new FlowTable(options.maxFlows ?? DEFAULT_MAX_FLOWS);
    this.recorder = new FlowRecorder(this.table, options);
  }

  /** The frame's bytes must stay as they are until `flush`. */
  readonly addFrame = (frame: Frame): void => {
    const { waiting } = this;
    const packet = this.packets[waiting];
    this.counters.frames++;
    if (!this.decoder.decode(frame, packet)) {
      this.counters.notIp++;
      return;
    }
    let subscriber = this.subscribers.identify(packet);
    if (packet.fragment !== Fragment.none) subscriber = this.fragments.join(packet, subscriber, this.clock.seconds);
    this.packetSubscribers[waiting] = subscriber;
    this.packetHashes[waiting] = this.table.hash(packet, subscriber);
    if (++this.waiting === BATCH_PACKETS) this.flush();
  };

  flush(): void {
    const { waiting, packets, packetSubscribers, packetHashes } = this;
    this.waiting = 0;
    this.table.warm(packetHashes, waiting);
    for (let index = 0; index < waiting; index++)
      this.track(packets[index], packetSubscribers[index], packetHashes[index]);
    if (this.clock.seconds >= this.nextSweepAt) this.sweep();
  }

  /** Ends the flows that are left, a few with each call, which bounds memory. Returns whether any remain. */
  drain(): boolean {
    this.flush();
    this.drainHand = this.closeExpired(this.drainHand, END_OF_TIME);
    return this.drainHand !== 0;
  }

  /** Readies a drained tracker for an unrelated capture. */
  reset(): void {
    this.table.slots.clear();
    this.subscribers.clear();
    this.fragments.clear();
    this.recorder.clear();
    this.counters = new TrackerCounters();
    this.clock = new CaptureClock();
    this.sweepHand = this.nextSweepAt = 0;
  }

  private track(packet: Packet, subscriber: number, hash: number): void {
    const { table, clock } = this;
    clock.advance(packet);
    let flow = table.find(packet, subscriber, hash);
    if (flow === NOT_FOUND || clock.seconds > table.rows.word(flow, EXPIRES_AT) || packet.tcpFlags & TcpFlag.syn) {
      flow = this.openOrResume(flow, packet, subscriber, hash);
    }
    if (isCopy(table.rows, flow, table.senderSide, packet)) {
      this.countCopy(packet);
      return;
    }
    this.recorder.add(flow, table.senderSide, packet);
    table.rows.setWord(flow, EXPIRES_AT, clock.seconds + this.idleSeconds(flow, packet));
  }

  private countCopy(packet: Packet): void {
    this.counters.duplicates++;
    this.counters.duplicateBytes += packet.ipLength;
  }

  /** For a packet that may begin a flow: `found` is missing or expired, or the packet is a SYN. */
  private openOrResume(found: number, packet: Packet, subscriber: number, hash: number): number {
    const { table, recorder } = this;
    if (found !== NOT_FOUND) {
      if (
        this.clock.seconds <= table.rows.word(found, EXPIRES_AT) &&
        !recorder.tcp.isNewConnection(found, table.senderSide, packet)
      ) {
        this.orient(found, packet);
        return found;
      }
      this.close(found);
    } else if (table.slots.size === table.slots.capacity) {
      this.close(table.chooseVictim());
      this.counters.evictions++;
    }
    const flow = table.add(packet, subscriber, hash);
    this.counters.flows++;
    this.orient(flow, packet);
    recorder.open(flow, packet);
    return flow;
  }

  private orient(flow: number, packet: Packet): void {
    const { senderSide, rows } = this.table;
    rows.setByte(flow, CLIENT_SIDE, senderSide ^ (this.orientation.isFromClient(packet) ? 0 : 1));
  }

  private idleSeconds(flow: number, packet: Packet): number {
    if (packet.protocol === IpProtocol.tcp) {
      const { rows } = this.table;
      const isInUse = rows.byte(flow, DATA_PACKETS) > 0 || rows.packets(flow, 1) > 0;
      return isInUse && !this.recorder.tcp.isClosed(flow) ? OPEN_TCP_IDLE_SECONDS : IDLE_SECONDS;
    }
    return packet.sourcePort === DNS_PORT || packet.destinationPort === DNS_PORT ? DNS_IDLE_SECONDS : IDLE_SECONDS;
  }

  private sweep(): void {
    this.sweepHand = this.closeExpired(this.sweepHand, this.clock.seconds);
    if (this.sweepHand === 0) this.nextSweepAt = this.clock.seconds + SWEEP_PAUSE_SECONDS;
  }

  /** Takes one step of a pass over the table. Returns where the next step starts, or 0 at the end. */
  private closeExpired(first: number, now: number): number {
    const { slots, rows } = this.table;
    const end = Math.min(first + SWEEP_SLOTS, slots.highWater);
    for (let flow = first; flow < end; flow++) {
      if (now > rows.word(flow, EXPIRES_AT) && slots.has(flow)) this.close(flow);
    }
    return end < slots.highWater ? end : 0;
  }

  private close(flow: number): void {
    const report = this.recorder.close(flow, this.subscribers.name(this.table.subscriber(flow)));
    (report.windows.length === 0 ? this.settled : this.unsettled).push(report);
    this.table.remove(flow);
  }
}
