import type { LabelledFlow } from '@flowsieve/models';
import type { Packet } from '@flowsieve/packets';
import { allowanceOf, isPriority } from './allowances.ts';
import { BulkMeter } from './bulk-meter.ts';

export const BEST_EFFORT = 0;
/** A forgotten meter still serves the flows that have it, so this bounds only what new flows inherit. */
const MAX_METERS = 16_384;

/** What the packets of a labelled flow should carry. */
export class Mark {
  readonly classDscp: number;
  private readonly meter: BulkMeter | undefined;

  constructor(classDscp: number, meter?: BulkMeter) {
    this.classDscp = classDscp;
    this.meter = meter;
  }

  /** Best effort for a bulk transfer, and not "no mark", which would let its sender choose. */
  get dscp(): number {
    return this.meter?.isBulk ? BEST_EFFORT : this.classDscp;
  }

  /** Takes each packet of the flow once. */
  count(packet: Packet): void {
    this.meter?.add(packet);
  }
}

/** From labels to marks, for a gateway and for files alike. */
export class MarkPolicy {
  private readonly plainMarks: Mark[] = [];
  private readonly meteredMarks = new Map<string, Mark>();

  /** An unknown flow has none. */
  markOf({ report, service }: LabelledFlow): Mark | undefined {
    if (!service) return undefined;
    const { dscp } = service;
    if (!isPriority(dscp)) return (this.plainMarks[dscp] ??= new Mark(dscp));
    // Without ports, so that neither parallel connections nor new ones get a fresh allowance.
    const key = [service.id, dscp, report.protocol, report.client, report.server, report.subscriber].join();
    const mark = this.meteredMarks.get(key) ?? new Mark(dscp, new BulkMeter(allowanceOf(service, report.protocol)));
    this.meteredMarks.delete(key);
    this.meteredMarks.set(key, mark);
    if (this.meteredMarks.size > MAX_METERS) this.forgetOldest();
    return mark;
  }

  /** Half at a time, because finding the first key of a map is slow after many deletions. */
  private forgetOldest(): void {
    for (const key of this.meteredMarks.keys()) {
      if (this.meteredMarks.size <= MAX_METERS / 2) return;
      this.meteredMarks.delete(key);
    }
  }
}
