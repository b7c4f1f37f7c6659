import { CaptureFlows, type FlowReport, type PacketObserver, type TrackerOptions } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';
import {
  type ByteSource,
  type CaptureEnd,
  editCapture,
  Fragment,
  isIpv4Header,
  Packet,
  PacketDecoder,
  readDscp,
  writeDscp,
} from '@flowsieve/packets';
import { type Mark, MarkPolicy } from '../policy/mark-policy.ts';
import type { Journal } from './journal.ts';

/** Of IP packets. Each is in one of `byDscp`, `unknown` and `inChecksummedTunnel`. */
export class MarkCounts {
  readonly byDscp = new Array<number>(64).fill(0);
  unknown = 0;
  /** IPv6 has no checksum of its own to make up for a new mark, so the tunnel's would go wrong. */
  inChecksummedTunnel = 0;
  /** Of those in `byDscp`: that had another DSCP before, and that were kept out of a priority class. */
  changed = 0;
  bulk = 0;
}

/**
 * Marks a capture in two passes, so that a flow has its label from its first packet on. The first labels the flows,
 * and notes each packet's flow in a journal. The second follows the journal.
 */
export class CaptureMarker {
  private readonly journal: Journal;
  /** By the order in which the flows began. */
  private readonly marks: (Mark | undefined)[] = [];

  constructor(journal: Journal) {
    this.journal = journal;
  }

  async label(
    source: ByteSource,
    options: TrackerOptions,
    label: (reports: FlowReport[]) => LabelledFlow[],
  ): Promise<CaptureEnd> {
    const { journal, marks } = this;
    const policy = new MarkPolicy();
    const numberBySlot: number[] = [];
    const numberByReport = new Map<FlowReport, number>();
    const heldAt = new WeakMap<Packet, number>();
    const observer: PacketObserver = {
      open(slot) {
        numberBySlot[slot] = marks.push(undefined) - 1;
      },
      hold(packet) {
        heldAt.set(packet, journal.length);
        journal.write(0);
      },
      packet(slot, packet, _fromClient, isCopy) {
        const entry = isCopy ? ~numberBySlot[slot] : numberBySlot[slot];
        const place = packet.fragment === Fragment.later ? heldAt.get(packet) : undefined;
        if (place === undefined) journal.write(entry);
        else journal.replace(place, entry);
      },
      report(slot, report) {
        numberByReport.set(report, numberBySlot[slot]);
      },
    };
    const end = await new CaptureFlows({ ...options, observers: [observer] }).read(source, (reports) => {
      for (const flow of label(reports)) {
        const number = numberByReport.get(flow.report);
        if (number !== undefined) marks[number] = policy.markOf(flow);
        numberByReport.delete(flow.report);
      }
    });
    journal.rewind();
    return end;
  }

  /** `source` must give the same bytes as it gave to `label`. */
  async copy(source: ByteSource, write: (bytes: Buffer) => Promise<void>): Promise<MarkCounts> {
    const counts = new MarkCounts();
    const decoder = new PacketDecoder();
    const packet = new Packet();
    await editCapture(
      source,
      (frame) => {
        if (decoder.decode(frame, packet)) this.markPacket(packet, counts);
      },
      write,
    );
    return counts;
  }

  private markPacket(packet: Packet, counts: MarkCounts): void {
    const { view, ipStart } = packet;
    const entry = this.journal.read();
    const mark = this.marks[entry < 0 ? ~entry : entry];
    if (entry >= 0) mark?.count(packet);
    const dscp = mark?.dscp ?? null;
    if (dscp === null) {
      counts.unknown++;
      return;
    }
    if (packet.inChecksummedTunnel && !isIpv4Header(view, ipStart)) {
      counts.inChecksummedTunnel++;
      return;
    }
    counts.byDscp[dscp]++;
    if (dscp !== mark?.classDscp) counts.bulk++;
    if (readDscp(view, ipStart) === dscp) return;
    writeDscp(view, ipStart, dscp);
    counts.changed++;
  }
}
