import { isConclusive, type RuleMatch, type RuleSet } from '@flowsieve/catalog';
import { DNS_PORT } from '@flowsieve/inspect';
import {
  formatAddress,
  Fragment,
  type Frame,
  IpProtocol,
  type Packet,
  PacketDecoder,
  TcpFlag,
} from '@flowsieve/packets';
import { CaptureClock } from './capture-clock.ts';
import { isCopy } from './duplicate-filter.ts';
import { FirstPackets } from './first-packets.ts';
import type { FlowReport } from './flow-report.ts';
import { CLIENT_SIDE, DATA_PACKETS, EXPIRES_AT } from './flow-rows.ts';
import { FlowTable } from './flow-table.ts';
import { Fragments } from './fragments.ts';
import { Orientation } from './orientation.ts';
import { LATER_WINDOWS, type PacketWindow } from './packet-window.ts';
import { RuleMatcher } from './rule-matcher.ts';
import { ServerHistory } from './server-history.ts';
import { NOT_FOUND } from './slot-table.ts';
import { Subscribers } from './subscribers.ts';
import { Segment, TcpState } from './tcp-state.ts';
import { WindowRecorder } from './window-recorder.ts';

export interface TrackerOptions {
  /** Without rules, every flow is left to the models. */
  rules?: RuleSet;
  /** Reads no server name, HTTP host or DNS answer, as if all were encrypted. */
  hideNames?: boolean;
  /** Gives windows to flows that a rule has settled too, for training. */
  keepAllWindows?: boolean;
  /** Prefixes on the home's side, besides the private ranges. */
  homeNetworks?: readonly string[];
  maxFlows?: number;
  laterWindows?: number;
  /** How many of each flow's first packets to report whole, for models that read bytes. */
  firstPackets?: number;
}

/** Every frame is in a flow's counts, or in `notIp` or `duplicates`. */
export class TrackerCounters {
  frames = 0;
  notIp = 0;
  duplicates = 0;
  duplicateBytes = 0;
  flows = 0;
  /** Flows ended early because the table was full. */
  evictions = 0;
}

export const DEFAULT_MAX_FLOWS = 500_000;
/** Push and device connections send keep-alives up to 28 minutes apart. */
const OPEN_TCP_IDLE_SECONDS = 30 * 60;
/** Outlasts repeated SYNs and FINs, and the mappings that NATs keep for UDP. */
const IDLE_SECONDS = 120;
const DNS_IDLE_SECONDS = 15;
const END_OF_TIME = 2 ** 31 - 1;
const ETHERNET_MTU = 1500;
/** The table is searched for idle flows in small steps, so that expiry never pauses the stream. */
const SWEEP_FRAMES = 64;
const SWEEP_SLOTS = 1024;
const SWEEP_PAUSE_SECONDS = 30;

/** Turns frames into flow reports. */
export class FlowTracker {
  counters = new TrackerCounters();
  /** Of the flows that have ended, for the caller to take out. Kept apart, so that the models get full batches. */
  readonly settled: FlowReport[] = [];
  readonly unsettled: FlowReport[] = [];
  private readonly options: TrackerOptions;
  private readonly decoder = new PacketDecoder();
  private readonly clock = new CaptureClock();
  private readonly subscribers = new Subscribers();
  private readonly fragments = new Fragments();
  private readonly orientation: Orientation;
  private readonly table: FlowTable;
  private readonly startTimes: Float64Array;
  private readonly tcp: TcpState;
  private readonly matcher: RuleMatcher;
  private readonly windows: WindowRecorder;
  private readonly history: ServerHistory;
  private readonly firstPackets: FirstPackets | undefined;
  private drainHand = 0;
  private sweepHand = 0;
  private nextSweepAt = 0;
  private framesUntilSweep = SWEEP_FRAMES;

  constructor(options: TrackerOptions = {}) {
    const capacity = options.maxFlows ?? DEFAULT_MAX_FLOWS;
    this.options = options;
    this.orientation = new Orientation(options.homeNetworks ?? []);
    this.table = new FlowTable(capacity);
    this.startTimes = new Float64Array(capacity);
    this.tcp = new TcpState(this.table.rows, capacity);
    this.matcher = new RuleMatcher(this.table, this.clock, options.rules, !options.hideNames);
    this.windows = new WindowRecorder(capacity, options.laterWindows ?? LATER_WINDOWS);
    this.history = new ServerHistory(this.table, (flow) => this.windowsOf(flow, this.matcher.rule(flow)).at(0));
    this.firstPackets = options.firstPackets ? new FirstPackets(options.firstPackets) : undefined;
  }

  readonly addFrame = (frame: Frame): void => {
    const { table, clock, counters } = this;
    const { rows } = table;
    const { packet } = this.decoder;
    counters.frames++;
    clock.advance(frame);
    if (--this.framesUntilSweep === 0) this.sweep();
    if (!this.decoder.decode(frame)) {
      counters.notIp++;
      return;
    }
    let subscriber = this.subscribers.identify(packet);
    if (packet.fragment !== Fragment.none) subscriber = this.fragments.join(packet, subscriber, clock.seconds);
    const flow = this.flowOf(frame, packet, subscriber);
    if (isCopy(rows, flow, frame, packet)) {
      counters.duplicates++;
      counters.duplicateBytes += packet.ipLength;
      return;
    }
    const side = table.senderSide;
    rows.count(flow, side, packet.ipLength);
    if (frame.time >= rows.end(flow)) rows.setEnd(flow, frame.time);
    else this.startTimes[flow] = Math.min(this.startTimes[flow], frame.time);
    this.firstPackets?.add(flow, frame, packet);
    const segment = packet.protocol === IpProtocol.tcp ? this.tcp.add(flow, side, frame, packet) : Segment.inOrder;
    if (packet.payloadLength > 0) this.addPayload(flow, side, frame, packet, segment);
    rows.setWord(flow, EXPIRES_AT, clock.seconds + this.idleSeconds(flow, packet));
  };

  /** Ends the flows that are left, a few with each call, which bounds memory. Returns whether any remain. */
  drain(): boolean {
    const { slots } = this.table;
    const end = Math.min(this.drainHand + SWEEP_SLOTS, slots.highWater);
    this.closeBetween(this.drainHand, end, END_OF_TIME);
    this.drainHand = end;
    return end < slots.highWater;
  }

  /** Readies a drained tracker for an unrelated capture. */
  reset(): void {
    this.table.slots.clear();
    this.subscribers.clear();
    this.fragments.clear();
    this.matcher.clear();
    this.history.clear();
    this.counters = new TrackerCounters();
    this.drainHand = 0;
  }

  private flowOf(frame: Frame, packet: Packet, subscriber: number): number {
    const { table } = this;
    const flow = table.find(packet, subscriber);
    if (flow === NOT_FOUND) return this.open(frame, packet, subscriber);
    const isSyn = (packet.tcpFlags & TcpFlag.syn) !== 0;
    const hasExpired = this.clock.seconds > table.rows.word(flow, EXPIRES_AT);
    if (hasExpired || (isSyn && this.tcp.isNewConnection(flow, table.senderSide, packet))) {
      this.close(flow);
      return this.open(frame, packet, subscriber);
    }
    if (isSyn) this.orient(flow, frame, packet);
    return flow;
  }

  private open(frame: Frame, packet: Packet, subscriber: number): number {
    const { table } = this;
    if (table.slots.size === table.slots.capacity) {
      this.close(table.chooseVictim());
      this.counters.evictions++;
    }
    const flow = table.add(packet, subscriber);
    this.counters.flows++;
    this.orient(flow, frame, packet);
    this.startTimes[flow] = frame.time;
    this.matcher.open(flow);
    this.history.reset(flow);
    return flow;
  }

  private orient(flow: number, frame: Frame, packet: Packet): void {
    const { senderSide, rows } = this.table;
    rows.setByte(flow, CLIENT_SIDE, senderSide ^ (this.orientation.isFromClient(frame, packet) ? 0 : 1));
  }

  private addPayload(flow: number, side: number, frame: Frame, packet: Packet, segment: number): void {
    const { windows } = this;
    const isSettled = this.matcher.add(flow, side, frame, packet, segment === Segment.inOrder);
    if (segment === Segment.repeated) return;
    this.table.countDataPacket(flow);
    if (isSettled && !this.options.keepAllWindows) return;
    if (windows.isEmpty(flow)) this.history.open(flow);
    // Offload merges segments before they are captured. The models must see what was on the wire.
    const fitsMtu = ETHERNET_MTU - Math.min(packet.payloadStart - packet.ipStart, ETHERNET_MTU / 2);
    const limit = packet.protocol === IpProtocol.tcp ? Math.min(fitsMtu, this.tcp.maxPayload(flow, packet)) : fitsMtu;
    for (let left = packet.payloadLength; left > 0; left -= limit)
      windows.add(flow, side, Math.min(left, limit), frame);
  }

  private idleSeconds(flow: number, packet: Packet): number {
    if (packet.protocol === IpProtocol.tcp) {
      const { rows } = this.table;
      const isInUse = rows.byte(flow, DATA_PACKETS) > 0 || rows.packets(flow, 1) > 0;
      const isOpen = isInUse && !this.tcp.isClosed(flow);
      return isOpen ? OPEN_TCP_IDLE_SECONDS : IDLE_SECONDS;
    }
    return packet.sourcePort === DNS_PORT || packet.destinationPort === DNS_PORT ? DNS_IDLE_SECONDS : IDLE_SECONDS;
  }

  /** Takes the next step of a pass over the table, if one is due. */
  private sweep(): void {
    const { slots } = this.table;
    this.framesUntilSweep = SWEEP_FRAMES;
    if (this.clock.seconds < this.nextSweepAt) return;
    const end = Math.min(this.sweepHand + SWEEP_SLOTS, slots.highWater);
    this.closeBetween(this.sweepHand, end, this.clock.seconds);
    this.sweepHand = end < slots.highWater ? end : 0;
    if (this.sweepHand === 0) this.nextSweepAt = this.clock.seconds + SWEEP_PAUSE_SECONDS;
  }

  private closeBetween(first: number, end: number, now: number): void {
    const { slots, rows } = this.table;
    for (let flow = first; flow < end; flow++) {
      if (slots.has(flow) && now > rows.word(flow, EXPIRES_AT)) this.close(flow);
    }
  }

  private close(flow: number): void {
    const report = this.report(flow);
    (report.windows.length === 0 ? this.settled : this.unsettled).push(report);
    this.matcher.close(flow);
    this.windows.release(flow);
    this.table.remove(flow);
  }

  private windowsOf(flow: number, rule: RuleMatch | undefined): PacketWindow[] {
    if (rule && isConclusive(rule) && !this.options.keepAllWindows) return [];
    const isUdp = this.table.protocol(flow) === IpProtocol.udp;
    return this.windows.read(flow, this.table.clientSide(flow), isUdp, isUdp || this.tcp.sawOpening(flow));
  }

  private report(flow: number): FlowReport {
    const { table, matcher } = this;
    const { rows } = table;
    const client = table.clientSide(flow);
    const server = 1 - client;
    const protocol = table.protocol(flow);
    const rule = matcher.rule(flow);
    const windows = this.windowsOf(flow, rule);
    return {
      subscriber: this.subscribers.name(table.subscriber(flow)),
      protocol,
      client: formatAddress(rows.words, table.addressAt(flow, client)),
      clientPort: table.port(flow, client),
      server: formatAddress(rows.words, table.addressAt(flow, server)),
      serverPort: table.port(flow, server),
      start: this.startTimes[flow],
      end: rows.end(flow),
      packetsUp: rows.packets(flow, client),
      packetsDown: rows.packets(flow, server),
      bytesUp: rows.bytes(flow, client),
      bytesDown: rows.bytes(flow, server),
      serverName: matcher.serverName(flow),
      rule,
      windows,
      earlierWindows: this.history.close(flow, windows.at(0)),
      firstPackets: this.firstPackets?.take(flow) ?? [],
    };
  }
}
