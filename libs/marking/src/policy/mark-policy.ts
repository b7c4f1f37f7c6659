import type { LabelledFlow } from '@flowsieve/models';
import { type Packet, readDscp } from '@flowsieve/packets';
import { allowanceOf, isPriority } from './allowances.ts';
import { BulkMeter } from './bulk-meter.ts';

export const BEST_EFFORT = 0;
/** A forgotten meter still serves the flows that have it, so this bounds only what new flows inherit. */
const MAX_METERS = 16_384;

type FindMeter = (dscp: number) => BulkMeter;

/** What the packets of a flow should carry. Null is what they came with. */
export class Mark {
  /** Null for an unknown flow. */
  readonly classDscp: number | null;
  private meter: BulkMeter | undefined;
  private readonly findMeter: FindMeter | undefined;

  constructor(classDscp: number | null, findMeter?: FindMeter) {
    this.classDscp = classDscp;
    if (classDscp === null) this.findMeter = findMeter;
    else this.meter = findMeter?.(classDscp);
  }

  /** Best effort for a bulk transfer, and not "no mark", which would let its sender choose. */
  get dscp(): number | null {
    return this.meter?.isBulk ? BEST_EFFORT : this.classDscp;
  }

  /** Takes each packet of the flow once. An unknown flow is metered from when its sender claims a priority class. */
  count(packet: Packet): void {
    if (!this.meter && this.findMeter) {
      const claimed = readDscp(packet.view, packet.ipStart);
      if (isPriority(claimed)) this.meter = this.findMeter(claimed);
    }
    this.meter?.add(packet);
  }
}

/** From labels to marks, for a gateway and for files alike. */
export class MarkPolicy {
  private readonly plainMarks: Mark[] = [];
  private readonly meters = new Map<string, BulkMeter>();

  /** `previous` is from the same flow's last verdict. */
  markOf({ report, service }: LabelledFlow, previous?: Mark): Mark {
    if (!service && previous?.classDscp === null) return previous;
    if (service && !isPriority(service.dscp)) return (this.plainMarks[service.dscp] ??= new Mark(service.dscp));
    // Without ports, so that neither parallel connections nor new ones get a fresh allowance.
    const { protocol, client, server, subscriber } = report;
    return new Mark(service?.dscp ?? null, (dscp) => {
      const key = [service?.id, dscp, protocol, client, server, subscriber].join();
      const meter = this.meters.get(key) ?? new BulkMeter(allowanceOf(dscp, protocol, service?.id));
      this.meters.delete(key);
      this.meters.set(key, meter);
      if (this.meters.size > MAX_METERS) this.forgetOldest();
      return meter;
    });
  }

  /** Half at a time, because finding the first key of a map is slow after many deletions. */
  private forgetOldest(): void {
    for (const key of this.meters.keys()) {
      if (this.meters.size <= MAX_METERS / 2) return;
      this.meters.delete(key);
    }
  }
}
