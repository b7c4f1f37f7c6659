import {
  type ByteSource,
  CaptureReader,
  DESTINATION,
  formatAddress,
  type Frame,
  PacketDecoder,
  SOURCE,
} from '@flowsieve/packets';
import type { CaptureSummary, OnReports, ReportReader } from './capture-flows.ts';
import { copyPacketBytes } from './first-packets.ts';
import type { FlowReport } from './flow-report.ts';
import { TrackerCounters } from './flow-tracker.ts';

/** Reports each IP packet as a flow of its own, from its sender, for the paper's models to label one by one. */
export class CapturePackets implements ReportReader {
  private readonly reader = new CaptureReader();
  private readonly decoder = new PacketDecoder();

  async read(source: ByteSource, onReports: OnReports): Promise<CaptureSummary> {
    const counters = new TrackerCounters();
    const reports: FlowReport[] = [];
    const onFrame = (frame: Frame): void => {
      counters.frames++;
      if (this.decoder.decode(frame)) reports.push(this.report(frame));
      else counters.notIp++;
    };
    const deliver = (): Promise<void> | void => (reports.length > 0 ? onReports(reports.splice(0)) : undefined);
    try {
      return { ...(await this.reader.read(source, onFrame, deliver)), counters };
    } finally {
      await deliver();
    }
  }

  private report(frame: Frame): FlowReport {
    const { packet } = this.decoder;
    return {
      subscriber: null,
      protocol: packet.protocol,
      client: formatAddress(packet.addresses, SOURCE),
      clientPort: packet.sourcePort,
      server: formatAddress(packet.addresses, DESTINATION),
      serverPort: packet.destinationPort,
      start: frame.time,
      end: frame.time,
      packetsUp: 1,
      packetsDown: 0,
      bytesUp: packet.ipLength,
      bytesDown: 0,
      serverName: null,
      rule: undefined,
      windows: [],
      earlierWindows: [],
      firstPackets: [copyPacketBytes(frame, packet)],
    };
  }
}
