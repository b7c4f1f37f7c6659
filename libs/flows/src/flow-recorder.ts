import { isConclusive, type RuleMatch } from '@flowsieve/catalog';
import { addressAt, IpProtocol, type Packet } from '@flowsieve/packets';
import { FirstPackets } from './first-packets.ts';
import type { FlowReport } from './flow-report.ts';
import type { FlowTable } from './flow-table.ts';
import { LATER_WINDOWS, type PacketWindow } from './packet-window.ts';
import { RuleMatcher } from './rule-matcher.ts';
import { ServerHistory } from './server-history.ts';
import { Segment, TcpState } from './tcp-state.ts';
import type { TrackerOptions } from './tracker-options.ts';
import { WindowRecorder } from './window-recorder.ts';

const ETHERNET_MTU = 1500;

/** Records what a flow's packets show, and writes its report. When flows begin and end is the tracker's business. */
export class FlowRecorder {
  readonly tcp: TcpState;
  private readonly table: FlowTable;
  private readonly keepsAllWindows: boolean;
  private readonly startTimes: Float64Array;
  private readonly matcher: RuleMatcher;
  private readonly windows: WindowRecorder;
  private readonly history: ServerHistory;
  private readonly firstPackets: FirstPackets | undefined;

  constructor(table: FlowTable, options: TrackerOptions) {
    const { capacity } = table.slots;
    this.table = table;
    this.keepsAllWindows = options.keepAllWindows ?? false;
    this.startTimes = new Float64Array(capacity);
    this.tcp = new TcpState(table.rows, capacity);
    this.matcher = new RuleMatcher(table, options.rules, !options.hideNames);
    this.windows = new WindowRecorder(capacity, options.laterWindows ?? LATER_WINDOWS);
    this.history = new ServerHistory(table, (flow) => this.windowsOf(flow, this.matcher.rule(flow)).at(0));
    this.firstPackets = options.firstPackets ? new FirstPackets(options.firstPackets) : undefined;
  }

  open(flow: number, packet: Packet): void {
    this.startTimes[flow] = packet.time;
    this.matcher.open(flow, packet);
    this.history.reset(flow);
  }

  add(flow: number, side: number, packet: Packet): void {
    const { table } = this;
    const { rows } = table;
    rows.count(flow, side, packet.ipLength);
    if (packet.time >= rows.end(flow)) rows.setEnd(flow, packet.time);
    else this.startTimes[flow] = Math.min(this.startTimes[flow], packet.time);
    this.firstPackets?.add(flow, packet);
    const segment = packet.protocol === IpProtocol.tcp ? this.tcp.add(flow, side, packet) : Segment.inOrder;
    if (packet.payloadLength === 0) return;
    const isSettled = this.matcher.add(flow, side, packet, segment === Segment.inOrder);
    if (segment === Segment.repeated) return;
    table.countDataPacket(flow);
    if (this.keepsAllWindows || !isSettled) this.addToWindow(flow, side, packet);
  }

  close(flow: number, subscriber: string | null): FlowReport {
    const { table, matcher } = this;
    const { rows } = table;
    const client = table.clientSide(flow);
    const server = 1 - client;
    const rule = matcher.rule(flow);
    const windows = this.windowsOf(flow, rule);
    const report: FlowReport = {
      kind: 'final',
      endReason: 'stopped',
      subscriber,
      protocol: table.protocol(flow),
      client: addressAt(rows.words, table.addressAt(flow, client)),
      clientPort: table.port(flow, client),
      server: addressAt(rows.words, table.addressAt(flow, server)),
      serverPort: table.port(flow, server),
      clientIsHome: true,
      start: this.startTimes[flow],
      countedFrom: this.startTimes[flow],
      end: rows.end(flow),
      packetsUp: rows.packets(flow, client),
      packetsDown: rows.packets(flow, server),
      bytesUp: rows.bytes(flow, client),
      bytesDown: rows.bytes(flow, server),
      appliedDscp: null,
      serverName: matcher.serverName(flow),
      rule,
      windows,
      earlierWindows: this.history.close(flow, windows.at(0)),
      firstPackets: this.firstPackets?.take(flow) ?? [],
    };
    matcher.close(flow);
    this.windows.release(flow);
    return report;
  }

  /** Forgets what outlives a flow. */
  clear(): void {
    this.matcher.clear();
    this.history.clear();
  }

  private addToWindow(flow: number, side: number, packet: Packet): void {
    const { windows } = this;
    if (windows.isEmpty(flow)) this.history.open(flow);
    // Offload merges segments before they are captured. The models must see what was on the wire.
    const fitsMtu = ETHERNET_MTU - Math.min(packet.payloadStart - packet.ipStart, ETHERNET_MTU / 2);
    const limit =
      packet.protocol === IpProtocol.tcp ? Math.min(fitsMtu, this.tcp.maxPayload(flow, side, packet)) : fitsMtu;
    for (let left = packet.payloadLength; left > 0; left -= limit)
      windows.add(flow, side, Math.min(left, limit), packet);
  }

  private windowsOf(flow: number, rule: RuleMatch | undefined): PacketWindow[] {
    if (rule && isConclusive(rule) && !this.keepsAllWindows) return [];
    const isUdp = this.table.protocol(flow) === IpProtocol.udp;
    return this.windows.read(flow, this.table.clientSide(flow), isUdp, isUdp || this.tcp.sawOpening(flow));
  }
}
