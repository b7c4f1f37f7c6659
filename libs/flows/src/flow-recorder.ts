import { isConclusive, type RuleMatch } from '@flowsieve/catalog';
import { addressAt, ETHERNET_MTU, IpProtocol, type Packet } from '@flowsieve/packets';
import { QualityMeter } from '@flowsieve/quality';
import { FirstPackets } from './first-packets.ts';
import type { EndReason, FlowReport, ReportKind } from './flow-report.ts';
import type { FlowTable } from './flow-table.ts';
import { LATER_WINDOWS, type PacketWindow } from './packet-window.ts';
import { reservedArray } from './reserved-array.ts';
import { RuleMatcher } from './rule-matcher.ts';
import { ServerHistory } from './server-history.ts';
import { Segment, TcpState } from './tcp-state.ts';
import type { TrackerOptions } from './tracker-options.ts';
import { WindowRecorder } from './window-recorder.ts';

const NO_WINDOWS: PacketWindow[] = [];
const NO_PACKETS: readonly Uint8Array[] = [];

/** Records what a flow's packets show, and writes its reports. When they are due is the tracker's business. */
export class FlowRecorder {
  readonly tcp: TcpState;
  readonly matcher: RuleMatcher;
  /** For each flow, the side that is the home's. */
  readonly homeSides: Uint8Array;
  /** The time of the first packet that no report has counted. */
  readonly countedFrom: Float64Array;
  private readonly table: FlowTable;
  private readonly keepsAllWindows: boolean;
  private readonly sampleShare: number;
  private readonly isSampled: Uint8Array;
  private readonly startTimes: Float64Array;
  private readonly subscriberNames: (string | null)[] = [];
  private readonly windows: WindowRecorder;
  private readonly history: ServerHistory;
  private readonly firstPackets: FirstPackets | undefined;
  private readonly quality: QualityMeter | undefined;
  private nextSequence = 0;

  constructor(table: FlowTable, options: TrackerOptions) {
    const { capacity } = table.slots;
    this.table = table;
    this.keepsAllWindows = options.keepAllWindows ?? false;
    this.sampleShare = options.sampleShare ?? 0;
    this.isSampled = reservedArray(Uint8Array, capacity);
    this.homeSides = reservedArray(Uint8Array, capacity);
    this.startTimes = reservedArray(Float64Array, capacity);
    this.countedFrom = reservedArray(Float64Array, capacity);
    this.tcp = new TcpState(table.rows, capacity);
    this.matcher = new RuleMatcher(table, options.rules, !options.hideNames);
    this.windows = new WindowRecorder(capacity, options.laterWindows ?? LATER_WINDOWS);
    this.history = new ServerHistory(table, (flow) =>
      this.needsModels(this.matcher.rule(flow)) ? this.firstWindow(flow) : undefined,
    );
    this.firstPackets = options.firstPackets ? new FirstPackets(options.firstPackets) : undefined;
    this.quality = options.measureQuality ? new QualityMeter(capacity) : undefined;
  }

  open(flow: number, packet: Packet, subscriber: string | null, maySample: boolean): void {
    this.startTimes[flow] = this.countedFrom[flow] = packet.time;
    this.subscriberNames[flow] = subscriber;
    if (this.sampleShare > 0) this.isSampled[flow] = maySample && Math.random() < this.sampleShare ? 1 : 0;
    this.matcher.open(flow, packet);
    this.history.reset(flow);
    this.quality?.open(flow);
  }

  add(flow: number, side: number, packet: Packet): void {
    const { table } = this;
    const { rows } = table;
    rows.count(flow, side, packet.ipLength);
    if (packet.time >= rows.end(flow)) rows.setEnd(flow, packet.time);
    else this.moveStart(flow, packet.time);
    this.firstPackets?.add(flow, packet);
    this.quality?.add(flow, side === this.homeSides[flow], packet);
    const segment = packet.protocol === IpProtocol.tcp ? this.tcp.add(flow, side, packet) : Segment.inOrder;
    if (packet.payloadLength === 0) return;
    const isSettled = this.matcher.add(flow, side, packet, segment === Segment.inOrder);
    if (segment === Segment.repeated) return;
    table.countDataPacket(flow);
    if (this.keepsAllWindows || !isSettled) {
      if (this.windows.count(flow) === 0) this.history.open(flow);
      this.addToWindow(flow, side, packet);
    } else if (this.sampleShare > 0 && this.isSampled[flow]) {
      this.addToWindow(flow, side, packet);
    }
  }

  /** Counted only while the models may be asked. */
  dataPackets(flow: number): number {
    return this.windows.count(flow);
  }

  /** A periodic report starts the counts anew, and a final one ends the flow. */
  report(flow: number, kind: ReportKind, endReason: EndReason | null): FlowReport {
    const { table, matcher } = this;
    const { rows } = table;
    const client = table.clientSide(flow);
    const server = 1 - client;
    const rule = matcher.rule(flow);
    const needsModels = this.needsModels(rule);
    const hasSamples = needsModels || (kind === 'final' && this.isSampled[flow] === 1);
    const first = hasSamples ? this.firstWindow(flow) : undefined;
    const counts = kind !== 'early';
    const report: FlowReport = {
      kind,
      sequence: counts ? this.nextSequence++ : null,
      endReason,
      subscriber: this.subscriberNames[flow],
      protocol: table.protocol(flow),
      client: addressAt(rows.words, table.addressAt(flow, client)),
      clientPort: table.port(flow, client),
      server: addressAt(rows.words, table.addressAt(flow, server)),
      serverPort: table.port(flow, server),
      clientIsHome: client === this.homeSides[flow],
      start: this.startTimes[flow],
      countedFrom: this.countedFrom[flow],
      end: rows.end(flow),
      packetsUp: counts ? rows.packets(flow, client) : 0,
      packetsDown: counts ? rows.packets(flow, server) : 0,
      bytesUp: counts ? rows.bytes(flow, client) : 0,
      bytesDown: counts ? rows.bytes(flow, server) : 0,
      quality: counts ? this.quality?.take(flow) : undefined,
      appliedDscp: null,
      serverName: matcher.serverName(flow),
      rule,
      windows: first ? this.windows.read(flow, first, client) : NO_WINDOWS,
      earlierWindows: hasSamples ? this.history.earlierWindows(flow) : NO_WINDOWS,
      firstPackets: (hasSamples ? this.firstPackets?.read(flow) : undefined) ?? NO_PACKETS,
    };
    if (kind === 'periodic') {
      rows.clearCounts(flow);
      this.countedFrom[flow] = report.end;
    } else if (kind === 'final') {
      this.close(flow, needsModels ? first : undefined);
    }
    return report;
  }

  /** For a clock that was set back. */
  rewind(flow: number, time: number): void {
    this.table.rows.setEnd(flow, time);
    this.moveStart(flow, time);
  }

  /** Forgets what outlives a flow. */
  clear(): void {
    this.matcher.clear();
    this.history.clear();
    this.nextSequence = 0;
  }

  private close(flow: number, firstWindow: PacketWindow | undefined): void {
    this.history.close(flow, firstWindow);
    this.matcher.close(flow);
    this.windows.release(flow);
    this.firstPackets?.release(flow);
  }

  private moveStart(flow: number, time: number): void {
    if (time < this.startTimes[flow]) this.startTimes[flow] = time;
    if (time < this.countedFrom[flow]) this.countedFrom[flow] = time;
  }

  private addToWindow(flow: number, side: number, packet: Packet): void {
    const { windows } = this;
    // Offload merges segments before they are captured. The models must see what was on the wire.
    const fitsMtu = ETHERNET_MTU - Math.min(packet.payloadStart - packet.ipStart, ETHERNET_MTU / 2);
    const limit =
      packet.protocol === IpProtocol.tcp ? Math.min(fitsMtu, this.tcp.maxPayload(flow, side, packet)) : fitsMtu;
    for (let left = packet.payloadLength; left > 0; left -= limit)
      windows.add(flow, side, Math.min(left, limit), packet);
  }

  private needsModels(rule: RuleMatch | undefined): boolean {
    return this.keepsAllWindows || !rule || !isConclusive(rule);
  }

  private firstWindow(flow: number): PacketWindow | undefined {
    const isUdp = this.table.protocol(flow) === IpProtocol.udp;
    const atOpening = isUdp || this.tcp.sawOpening(flow);
    return this.windows.readFirst(flow, this.table.clientSide(flow), isUdp, atOpening, this.history.lastRead(flow));
  }
}
