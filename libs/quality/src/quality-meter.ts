import { Fragment, IpProtocol, type Packet } from '@flowsieve/packets';
import { DOWN, type FlowQuality, Measure, UP } from './flow-quality.ts';
import { KeyedRows } from './keyed-rows.ts';
import { Lanes } from './lanes.ts';
import { RtpMeter } from './rtp-meter.ts';
import { Sums } from './sums.ts';
import { TcpMeter } from './tcp-meter.ts';
import { UdpRoundTrips } from './udp-round-trips.ts';

/** A longer silence is the application's choice, so it does not lower the throughput. */
const PAUSE_MICROSECONDS = 500_000;
/** The shared tables grow with the flow table, between these sizes. */
const MIN_UNANSWERED = 2 ** 15;
const MAX_UNANSWERED = 2 ** 18;
const UNANSWERED_PER_STREAM = 8;

/** Measures the flows of a flow table, by their slot numbers. A flow in use takes 244 bytes. */
export class QualityMeter {
  private readonly lanes: Lanes;
  private readonly sums: Sums;
  private readonly tcp: TcpMeter;
  private readonly udp: UdpRoundTrips;
  private readonly rtp: RtpMeter;

  constructor(capacity: number) {
    const rows = Math.min(Math.max(capacity / 2, MIN_UNANSWERED), MAX_UNANSWERED);
    const unanswered = new KeyedRows(rows, 0);
    this.lanes = new Lanes(capacity);
    this.sums = new Sums(capacity);
    this.tcp = new TcpMeter(this.lanes, this.sums, unanswered);
    this.udp = new UdpRoundTrips(this.lanes, this.sums, unanswered);
    this.rtp = new RtpMeter(this.lanes, this.sums, rows / UNANSWERED_PER_STREAM);
  }

  open(flow: number): void {
    this.lanes.open(flow);
    this.sums.clear(flow);
  }

  /** Takes every packet, bare acknowledgements and retransmissions too, but not a mirror port's copies. */
  add(flow: number, fromHome: boolean, packet: Packet): void {
    const lane = 2 * flow + (fromHome ? UP : DOWN);
    if (packet.payloadLength > 0 || packet.fragment === Fragment.later) this.measureThroughput(lane, packet);
    if (packet.protocol === IpProtocol.tcp) {
      this.tcp.add(lane, packet);
    } else if (packet.protocol === IpProtocol.udp && packet.payloadLength > 0) {
      this.udp.add(lane, packet);
      this.rtp.add(lane, packet);
    }
  }

  /** What was measured since the last take, if anything. */
  take(flow: number): FlowQuality | undefined {
    return this.sums.take(flow);
  }

  private measureThroughput(lane: number, { time, ipLength }: Packet): void {
    const gap = time - this.lanes.lastDataAt(lane);
    if (gap > 0 || gap < -PAUSE_MICROSECONDS) this.lanes.setLastDataAt(lane, time);
    if (Math.abs(gap) > PAUSE_MICROSECONDS) return;
    this.sums.add(lane, Measure.busyBytes, ipLength);
    this.sums.add(lane, Measure.busyMicroseconds, Math.max(0, gap));
  }
}
