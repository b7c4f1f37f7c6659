import type { FlowReport, PacketObserver } from '@flowsieve/flows';
import type { LabelledFlow } from '@flowsieve/models';
import { type Packet, readDscp } from '@flowsieve/packets';
import { isPriority } from '../policy/allowances.ts';
import { BEST_EFFORT, type Mark, MarkPolicy } from '../policy/mark-policy.ts';
import { elementsOf, type FlowKey } from './commands.ts';
import type { MarkTable } from './mark-table.ts';

/** A call sends this many within half a second, and the flows of a scan or a flood never do. */
const LASTING_PACKETS = 20;

/** A flow in progress that has had a report. */
class MarkedFlow {
  /** The newest report, until its label has come. */
  awaited: FlowReport | undefined;
  mark: Mark | undefined;
  /** What the table was last asked for, and whether it had room. */
  asked: number | null = null;
  isInTable = false;
  /** Since its first verdict. */
  packets = 0;
  readonly key: FlowKey;

  constructor({ protocol, client, clientPort, server, serverPort }: FlowReport) {
    this.key = { protocol, client, clientPort, server, serverPort };
  }
}

/** Keeps the kernel's marks in step with the verdicts. Give it to the tracker as an observer, and the labels to `apply`. */
export class GatewayMarker implements PacketObserver {
  /** Flows taken out of a priority class for being bulk transfers. */
  demotions = 0;
  private readonly table: MarkTable;
  private readonly policy = new MarkPolicy();
  private readonly flows: (MarkedFlow | undefined)[] = [];
  private readonly flowsByReport = new WeakMap<FlowReport, MarkedFlow>();

  constructor(table: MarkTable) {
    this.table = table;
  }

  /** Keeps the array free of holes. */
  open(slot: number): void {
    this.flows[slot] = undefined;
  }

  packet(slot: number, packet: Packet, _fromClient: boolean, isCopy: boolean): void {
    const flow = this.flows[slot];
    if (!flow?.mark || isCopy) return;
    flow.mark.count(packet);
    const { dscp } = flow.mark;
    const mayRetry = ++flow.packets === LASTING_PACKETS && !flow.isInTable;
    if (dscp === flow.asked && !mayRetry) return;
    // Most flows are best effort and say so themselves, and those need no place in the table.
    if (flow.asked !== null || readDscp(packet.view, packet.ipStart) !== BEST_EFFORT || dscp !== BEST_EFFORT) {
      this.ask(flow, flow.mark);
    }
  }

  report(slot: number, report: FlowReport): void {
    const known = this.flows[slot];
    if (known?.isInTable) report.appliedDscp = this.table.applied(elementsOf(known.key)[0]);
    if (report.kind === 'final') {
      if (known) {
        known.awaited = undefined;
        this.unmark(known);
      }
      this.flows[slot] = undefined;
      return;
    }
    const flow = (this.flows[slot] ??= new MarkedFlow(report));
    flow.awaited = report;
    this.flowsByReport.set(report, flow);
  }

  /** Takes labels in any order: one for a flow that has ended, or has been reported again, is out of date. */
  apply(labelled: readonly LabelledFlow[]): void {
    for (const verdict of labelled) {
      const flow = this.flowsByReport.get(verdict.report);
      if (flow?.awaited !== verdict.report) continue;
      flow.awaited = undefined;
      const mark = (flow.mark = this.policy.markOf(verdict, flow.mark));
      if (flow.asked !== null || mark.classDscp !== BEST_EFFORT) this.ask(flow, mark);
    }
  }

  /** A flow that finds the table full tries again once it has lasted, and at each report. */
  private ask(flow: MarkedFlow, { dscp, classDscp }: Mark): void {
    if (dscp !== classDscp && dscp !== flow.asked) this.demotions++;
    flow.asked = dscp;
    const mayUseReserve = flow.packets >= LASTING_PACKETS && (classDscp === null || isPriority(classDscp));
    if (dscp === null) this.unmark(flow);
    else flow.isInTable = this.table.set(elementsOf(flow.key), dscp, mayUseReserve);
  }

  private unmark(flow: MarkedFlow): void {
    if (flow.isInTable) this.table.delete(elementsOf(flow.key));
    flow.isInTable = false;
  }
}
