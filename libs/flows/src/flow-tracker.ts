import type { RuleSet } from '@flowsieve/catalog';
import { DNS_PORT } from '@flowsieve/inspect';
import { IpProtocol, MICROSECONDS_PER_SECOND, type Packet, SOURCE, TcpFlag } from '@flowsieve/packets';
import { CaptureClock, MAX_STEP } from './capture-clock.ts';
import { isCopy } from './duplicate-filter.ts';
import { FlowRecorder } from './flow-recorder.ts';
import type { EndReason, FlowReport, ReportKind } from './flow-report.ts';
import { CLIENT_SIDE, DATA_PACKETS, EXPIRES_AT } from './flow-rows.ts';
import { BATCH_PACKETS, FlowTable } from './flow-table.ts';
import { Orientation } from './orientation.ts';
import { PacketIntake, type PacketTaker } from './packet-intake.ts';
import type { PacketObserver } from './packet-observer.ts';
import { NOT_FOUND } from './slot-table.ts';
import { Circuits, type Subscribers } from './subscribers/circuits.ts';
import { DEFAULT_MAX_FLOWS, TrackerCounters, type TrackerOptions } from './tracker-options.ts';
import { VerdictSchedule } from './verdict-schedule.ts';

/** Push and device connections send keep-alives up to 28 minutes apart. */
const OPEN_TCP_IDLE_SECONDS = 30 * 60;
/** Outlasts repeated SYNs and FINs, and the mappings that NATs keep for UDP. */
const IDLE_SECONDS = 120;
const DNS_IDLE_SECONDS = 15;
const END_OF_TIME = 2 ** 30;
/** The table is searched for idle flows in steps, so that expiry never pauses the stream. */
const SWEEP_SLOTS = 1024;
const SWEEP_PAUSE_SECONDS = 30;
/** With fewer, and no rule, a verdict could only be "unknown". */
const DEADLINE_DATA_PACKETS = 3;

/** Turns packets into flow reports. Which reports count what depends on the packets alone, not on how they were read. */
export class FlowTracker implements PacketTaker {
  counters = new TrackerCounters();
  /** For the caller to take out. Kept apart, so that the models get full batches. */
  readonly settled: FlowReport[] = [];
  readonly unsettled: FlowReport[] = [];
  readonly intake: PacketIntake;
  clock = new CaptureClock();
  private readonly subscribers: Subscribers;
  private readonly observers: readonly PacketObserver[];
  private readonly verdicts: VerdictSchedule | undefined;
  private readonly intervalMicroseconds: number;
  private readonly orientation: Orientation;
  private readonly table: FlowTable;
  private readonly recorder: FlowRecorder;
  private untilSweepStep = BATCH_PACKETS;
  private sweepHand = 0;
  private nextSweepAt = 0;
  private drainHand = 0;

  constructor(options: TrackerOptions) {
    this.orientation = new Orientation(options.homeNetworks ?? [], options.linkNetworks);
    this.table = new FlowTable(options.maxFlows ?? DEFAULT_MAX_FLOWS);
    this.recorder = new FlowRecorder(this.table, options);
    this.subscribers = options.subscribers ?? new Circuits();
    this.intake = new PacketIntake(this, this.table, this.subscribers);
    this.observers = options.observers ?? [];
    this.verdicts = options.schedule && new VerdictSchedule(this.table.slots.capacity);
    this.intervalMicroseconds = (options.schedule?.intervalSeconds ?? Infinity) * MICROSECONDS_PER_SECOND;
  }

  get flowsInProgress(): number {
    return this.table.slots.size;
  }

  setRules(rules: RuleSet): void {
    this.recorder.matcher.setRules(rules);
  }

  /** Lets time pass with no packet. */
  idle(microseconds: number): void {
    this.intake.idle(microseconds);
    this.clock.idle(microseconds);
    if (this.verdicts) this.reportOverdue(this.verdicts);
    while (this.clock.seconds >= this.nextSweepAt) this.sweep();
  }

  /** Ends the flows that are left, a few with each call, which bounds memory. Returns whether any remain. */
  drain(): boolean {
    this.intake.flushAll();
    this.drainHand = this.closeExpired(this.drainHand, END_OF_TIME);
    return this.drainHand !== 0;
  }

  /** Readies a drained tracker for an unrelated capture. */
  reset(): void {
    this.table.slots.clear();
    this.subscribers.clear();
    this.intake.clear();
    this.recorder.clear();
    this.verdicts?.clear();
    this.untilSweepStep = BATCH_PACKETS;
    this.counters = new TrackerCounters();
    this.clock = new CaptureClock();
    this.sweepHand = this.nextSweepAt = 0;
  }

  hold(packet: Packet): void {
    for (const observer of this.observers) observer.hold?.(packet);
  }

  track(packet: Packet, subscriber: number, hash: number): void {
    const { table, clock } = this;
    clock.advance(packet);
    let flow = table.find(packet, subscriber, hash);
    if (flow === NOT_FOUND || clock.seconds > table.rows.word(flow, EXPIRES_AT) || packet.tcpFlags & TcpFlag.syn) {
      flow = this.openOrResume(flow, packet, subscriber, hash);
    }
    const side = table.senderSide;
    const isDuplicate = isCopy(table.rows, flow, side, packet);
    if (this.verdicts && !isDuplicate) this.reportCountsBefore(flow, packet);
    if (this.observers.length > 0) this.showPacket(flow, packet, side === table.clientSide(flow), isDuplicate);
    if (isDuplicate) {
      this.countCopy(packet);
      return;
    }
    this.recorder.add(flow, side, packet);
    table.rows.setWord(flow, EXPIRES_AT, clock.seconds + this.idleSeconds(flow, packet));
    if (this.verdicts) this.reportVerdicts(this.verdicts, flow, packet);
    if (--this.untilSweepStep > 0) return;
    this.untilSweepStep = BATCH_PACKETS;
    if (clock.seconds >= this.nextSweepAt) this.sweep();
  }

  private showPacket(flow: number, packet: Packet, fromClient: boolean, isDuplicate: boolean): void {
    for (const observer of this.observers) observer.packet?.(flow, packet, fromClient, isDuplicate);
  }

  private reportCountsBefore(flow: number, { time }: Packet): void {
    const { countedFrom } = this.recorder;
    const { rows } = this.table;
    const wasSetBack = rows.end(flow) - time > MAX_STEP;
    if (time - countedFrom[flow] < this.intervalMicroseconds && rows.hasCounts(flow) && !wasSetBack) return;
    if (rows.hasCounts(flow)) this.report(flow, 'periodic', null);
    if (wasSetBack) this.recorder.rewind(flow, time);
    countedFrom[flow] = time;
  }

  private reportVerdicts(verdicts: VerdictSchedule, flow: number, packet: Packet): void {
    const { recorder, clock } = this;
    if (
      packet.payloadLength > 0 &&
      verdicts.isDue(flow, recorder.matcher.hasMatched(flow), recorder.dataPackets(flow), clock.elapsed)
    ) {
      this.report(flow, 'early', null);
    }
    this.reportOverdue(verdicts);
  }

  private reportOverdue(verdicts: VerdictSchedule): void {
    const { recorder, clock } = this;
    for (let flow; (flow = verdicts.takeOverdue(clock.elapsed)) !== NOT_FOUND;) {
      if (recorder.dataPackets(flow) >= DEADLINE_DATA_PACKETS || recorder.matcher.rule(flow))
        this.report(flow, 'early', null);
    }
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
      this.close(found, 'idle');
    } else if (table.slots.size === table.slots.capacity) {
      this.close(table.chooseVictim(), 'evicted');
      this.counters.evictions++;
    }
    const flow = table.add(packet, subscriber, hash);
    this.subscribers.hold(subscriber, 1);
    this.counters.flows++;
    this.orient(flow, packet);
    recorder.open(flow, packet, this.subscribers.name(subscriber), !isDns(packet));
    // A look-up is over before a verdict could be of use.
    if (isDns(packet)) this.verdicts?.cancel(flow);
    else this.verdicts?.open(flow);
    if (this.observers.length > 0) for (const observer of this.observers) observer.open?.(flow, packet);
    return flow;
  }

  private orient(flow: number, packet: Packet): void {
    const { senderSide, rows } = this.table;
    const homeEnd = this.subscribers.homeEnd(packet) ?? this.orientation.homeEnd(packet);
    const clientSide = senderSide ^ (this.orientation.isFromClient(packet, homeEnd) ? 0 : 1);
    rows.setByte(flow, CLIENT_SIDE, clientSide);
    this.recorder.homeSides[flow] = homeEnd === undefined ? clientSide : senderSide ^ (homeEnd === SOURCE ? 0 : 1);
  }

  private idleSeconds(flow: number, packet: Packet): number {
    if (packet.protocol === IpProtocol.tcp) {
      const { rows } = this.table;
      const isInUse = rows.byte(flow, DATA_PACKETS) > 0 || this.recorder.tcp.wasAnswered(flow);
      return isInUse && !this.recorder.tcp.isClosed(flow) ? OPEN_TCP_IDLE_SECONDS : IDLE_SECONDS;
    }
    return isDns(packet) ? DNS_IDLE_SECONDS : IDLE_SECONDS;
  }

  private sweep(): void {
    this.sweepHand = this.closeExpired(this.sweepHand, this.clock.seconds);
    if (this.sweepHand > 0) return;
    this.nextSweepAt = this.clock.seconds + SWEEP_PAUSE_SECONDS;
    this.orientation.refresh();
  }

  /** Takes one step of a pass over the table. Returns where the next step starts, or 0 at the end. */
  private closeExpired(first: number, now: number): number {
    const { slots, rows } = this.table;
    const end = Math.min(first + SWEEP_SLOTS, slots.highWater);
    for (let flow = first; flow < end; flow++) {
      if (!slots.has(flow)) continue;
      const secondsLeft = rows.word(flow, EXPIRES_AT) - now;
      if (secondsLeft < 0) this.close(flow, now === END_OF_TIME ? 'stopped' : 'idle');
      else if (this.verdicts && isLongQuiet(secondsLeft) && rows.hasCounts(flow)) this.report(flow, 'periodic', null);
    }
    return end < slots.highWater ? end : 0;
  }

  private close(flow: number, reason: EndReason): void {
    this.report(flow, 'final', this.recorder.tcp.isClosed(flow) ? 'closed' : reason);
    this.verdicts?.cancel(flow);
    this.subscribers.hold(this.table.subscriber(flow), -1);
    this.table.remove(flow);
  }

  private report(flow: number, kind: ReportKind, endReason: EndReason | null): void {
    const report = this.recorder.report(flow, kind, endReason);
    if (this.observers.length > 0) for (const observer of this.observers) observer.report?.(flow, report);
    (report.windows.length + report.earlierWindows.length === 0 ? this.settled : this.unsettled).push(report);
  }
}

function isDns({ sourcePort, destinationPort }: Packet): boolean {
  return sourcePort === DNS_PORT || destinationPort === DNS_PORT;
}

/** An open connection that has been silent as long as any other flow may be. Its counts should not wait for its end. */
function isLongQuiet(secondsLeft: number): boolean {
  return secondsLeft > IDLE_SECONDS && secondsLeft < OPEN_TCP_IDLE_SECONDS - IDLE_SECONDS;
}
