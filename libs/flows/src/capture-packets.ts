import {
  type ByteSource,
  CaptureReader,
  DESTINATION,
  addressAt,
  type Frame,
  Packet,
  PacketDecoder,
  SOURCE,
} from '@flowsieve/packets';
import type { CaptureSummary, OnReports, ReportReader } from './capture-flows.ts';
import { copyPacketBytes } from './first-packets.ts';
import type { FlowReport } from './flow-report.ts';
import { TrackerCounters } from './tracker-options.ts';

/** Reports each IP packet as a flow of its own, from its sender, for the paper's models to label one by one. */
export class CapturePackets implements ReportReader {
  private readonly reader = new CaptureReader();
  private readonly decoder = new PacketDecoder();
  private readonly packet = new Packet();

  async read(source: ByteSource, onReports: OnReports): Promise<CaptureSummary> {
    const counters = new TrackerCounters();
    const reports: FlowReport[] = [];
    const onFrame = (frame: Frame): void => {
      counters.frames++;
      if (this.decoder.decode(frame, this.packet)) reports.push(this.report(counters.flows++));
      else counters.notIp++;
    };
    const deliver = (): Promise<void> | void => (reports.length > 0 ? onReports(reports.splice(0)) : undefined);
    try {
      return { ...(await this.reader.read(source, onFrame, deliver)), counters };
    } finally {
      await deliver();
    }
  }

  private report(sequence: number): FlowReport {
    const { packet } = this;
    return {
      kind: 'final',
      sequence,
      endReason: 'stopped',
      subscriber: null,
      protocol: packet.protocol,
      client: addressAt(packet.addresses, SOURCE),
      clientPort: packet.sourcePort,
      server: addressAt(packet.addresses, DESTINATION),
      serverPort: packet.destinationPort,
      clientIsHome: true,
      start: packet.time,
      countedFrom: packet.time,
      end: packet.time,
      packetsUp: 1,
      packetsDown: 0,
      bytesUp: packet.ipLength,
      bytesDown: 0,
      quality: undefined,
      appliedDscp: null,
      serverName: null,
      rule: undefined,
      windows: [],
      earlierWindows: [],
      firstPackets: [copyPacketBytes(packet)],
    };
  }
}
