import type { FlowReport, PacketObserver } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';
import { Fragment, IpProtocol, type Packet, writeDscp } from '@flowsieve/packets';
import { parseCollector } from '../collector.ts';
import { DatagramSender } from '../datagram-sender.ts';
import { type ExportLabel, ExportLabels, Interface, markOf, UNKNOWN_LABEL } from '../export-label.ts';
import { Exporter } from '../exporter.ts';
import { SERVICE_EXPORT_RATE } from '../limits.ts';
import type { SflowSettings } from '../settings.ts';
import { type Sample, SampleWriter } from './sample-writer.ts';

/** sFlow has no timestamps, so a live sample must not wait long for its flow's label. */
const LIVE_HOLD_MILLISECONDS = 3000;
const TICK_MILLISECONDS = 500;
/** About 30 MB. Fewer than a sender's queue takes. */
const MAX_HELD_SAMPLES = 100_000;
/** The usual limit of agents. Only long chains of IPv6 extension headers reach it. */
const MAX_HEADER_BYTES = 256;
/** The decoder does not walk these protocols' headers, whose first bytes hold a type or ports. */
const SHORT_HEADER_BYTES = 8;
const WITH_SHORT_HEADER = new Set<number>([IpProtocol.icmp, IpProtocol.icmpv6, IpProtocol.sctp]);
const UNKNOWN_INTERFACE = 0;

export interface SflowOptions extends SflowSettings {
  nameSensitive: boolean;
  exportRate?: number;
  /** In a file a flow is labelled when it ends, so its samples wait until then. */
  isFile?: boolean;
}

interface WatchedFlow {
  held: (Sample & { fromClient: boolean })[];
  heldSince: number;
  verdict?: { label: ExportLabel; dscp: number | null; clientIsHome: boolean };
}

/** Samples the packets of a tracker that it observes, and sends them with the labels that `send` is given. */
export class SflowExporter extends Exporter implements PacketObserver {
  private readonly options: SflowOptions;
  private readonly labels: ExportLabels;
  private readonly writers: SampleWriter[];
  private readonly bySlot = new Map<number, WatchedFlow>();
  /** A slot may belong to another flow by the time that a report is labelled. */
  private readonly byReport = new WeakMap<FlowReport, WatchedFlow>();
  /** Oldest first. */
  private readonly holding = new Set<WatchedFlow>();
  private heldSamples = 0;
  private gap = 0;
  private packetsToGo = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(options: SflowOptions) {
    super();
    this.options = options;
    this.labels = new ExportLabels(options.nameSensitive);
    this.writers = options.sflow.map((text) => {
      const sender = new DatagramSender(parseCollector(text), options.exportRate ?? SERVICE_EXPORT_RATE);
      return new SampleWriter(this.addSender('sflow', sender), options.sflowSampling);
    });
    this.drawGap();
  }

  override start(): Promise<void> {
    const tick = (): void => {
      this.releaseOld(performance.now() - LIVE_HOLD_MILLISECONDS);
    };
    if (!this.options.isFile) this.timer = setInterval(tick, TICK_MILLISECONDS).unref();
    return super.start();
  }

  override stop(): Promise<void> {
    clearInterval(this.timer);
    this.releaseOld(Infinity);
    return super.stop();
  }

  packet(slot: number, packet: Packet, fromClient: boolean, isCopy: boolean): void {
    if (!isCopy && --this.packetsToGo === 0) this.sample(this.watch(slot), packet, fromClient);
  }

  report(slot: number, report: FlowReport): void {
    const flow = report.kind === 'final' ? this.bySlot.get(slot) : this.watch(slot);
    if (flow) this.byReport.set(report, flow);
    if (report.kind === 'final') this.bySlot.delete(slot);
  }

  /** Takes the labels of the tracker's own report objects, of any kind. */
  send(flows: readonly LabelledFlow[]): void {
    for (const labelled of flows) {
      const { report } = labelled;
      const flow = this.byReport.get(report);
      if (!flow) continue;
      const label = this.labels.of(labelled);
      flow.verdict = { label, dscp: markOf(report, label), clientIsHome: report.clientIsHome };
      this.release(flow);
    }
    for (const writer of this.writers) writer.flush();
  }

  /** Geometric gaps give each packet the same chance, whatever the traffic's rhythm. */
  private drawGap(): void {
    const skipped = Math.log(1 - Math.random()) / Math.log1p(-1 / this.options.sflowSampling);
    this.packetsToGo = this.gap = 1 + Math.floor(skipped);
  }

  private watch(slot: number): WatchedFlow {
    let flow = this.bySlot.get(slot);
    if (!flow) this.bySlot.set(slot, (flow = { held: [], heldSince: 0 }));
    return flow;
  }

  private sample(flow: WatchedFlow, packet: Packet, fromClient: boolean): void {
    const more = packet.fragment !== Fragment.later && WITH_SHORT_HEADER.has(packet.protocol) ? SHORT_HEADER_BYTES : 0;
    const end = Math.min(packet.payloadStart + more, packet.capturedEnd, packet.ipStart + MAX_HEADER_BYTES);
    const header = Buffer.from(packet.bytes.subarray(packet.ipStart, end));
    if (flow.held.length === 0) flow.heldSince = performance.now();
    flow.held.push({ header, ipLength: packet.ipLength, pool: this.gap, fromClient });
    this.heldSamples++;
    this.drawGap();
    if (flow.verdict) this.release(flow);
    else this.holding.add(flow);
    if (this.heldSamples >= MAX_HELD_SAMPLES) this.releaseOld(-Infinity, 0.99 * MAX_HELD_SAMPLES);
  }

  /** Sends, as unknown, the samples that have waited too long or are too many. */
  private releaseOld(heldBefore: number, keep: number = Infinity): void {
    for (const flow of this.holding) {
      if (flow.heldSince > heldBefore && this.heldSamples <= keep) break;
      this.release(flow);
    }
    for (const writer of this.writers) writer.flush();
  }

  private release(flow: WatchedFlow): void {
    const { verdict } = flow;
    this.holding.delete(flow);
    this.heldSamples -= flow.held.length;
    for (const sample of flow.held.splice(0)) {
      const { header, fromClient } = sample;
      if (verdict?.dscp != null) writeDscp(new DataView(header.buffer), header.byteOffset, verdict.dscp);
      const sides = verdict ? [Interface.home, Interface.network] : [UNKNOWN_INTERFACE, UNKNOWN_INTERFACE];
      const [input, output] = fromClient === verdict?.clientIsHome ? sides : sides.reverse();
      for (const writer of this.writers) writer.add(sample, verdict?.label ?? UNKNOWN_LABEL, input, output);
    }
  }
}
