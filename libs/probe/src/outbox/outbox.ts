import { runsWithin, Serial } from '@flowsieve/bus';
import type { Host } from '@flowsieve/runtime';
import { type Parcel, sizeOf } from './parcel.ts';
import type { Segment, Spool } from './spool.ts';

const MAX_SHIPMENT_BYTES = 1 << 20;

/** Some of the outbox's parcels, which stay in it until `confirm`. */
export interface Shipment {
  parcels: Parcel[];
  segment?: Segment;
}

/** Messages that the bus has not yet confirmed: in memory, and on disk once `store` is called. */
export class Outbox {
  readonly dropped = { reports: 0, trafficBytes: 0 };
  readonly maxBytes: number;
  memoryBytes = 0;
  private readonly spool: Spool | undefined;
  private readonly host: Host;
  private memory: Parcel[] = [];
  private readonly diskWork = new Serial();

  /** Without a spool, parcels stay in memory. */
  constructor(spool: Spool | undefined, maxBytes: number, host: Host) {
    this.spool = spool;
    this.maxBytes = maxBytes;
    this.host = host;
    const { metrics } = host;
    const { dropped } = this;
    metrics.gaugeOf('outbox_bytes', 'Reports that wait for Kafka, in memory and on disk', () => this.bytes);
    metrics.counterOf('outbox_dropped_reports_total', 'Reports lost to a full outbox', () => dropped.reports);
    metrics.counterOf('outbox_dropped_bytes_total', 'IP bytes that those reports counted', () => dropped.trafficBytes);
  }

  get bytes(): number {
    return this.memoryBytes + (this.spool?.bytes ?? 0);
  }

  get isEmpty(): boolean {
    return this.memory.length === 0 && (this.spool?.isEmpty ?? true);
  }

  add(parcels: readonly Parcel[]): void {
    for (const parcel of parcels) this.memory.push(parcel);
    this.memoryBytes += sizeOf(parcels);
  }

  /** The oldest of those in memory. */
  nextHeld(): Shipment {
    return { parcels: runsWithin(this.memory, MAX_SHIPMENT_BYTES, ({ value }) => value.length).at(0) ?? [] };
  }

  async nextStored(): Promise<Shipment | undefined> {
    if (this.spool?.isEmpty) return undefined;
    return this.onDisk(async (spool) => (spool.isEmpty ? undefined : this.readOldest(spool)), undefined);
  }

  async confirm({ parcels, segment }: Shipment): Promise<void> {
    if (segment) await this.onDisk((spool) => spool.remove(segment), undefined);
    else this.forget(parcels);
  }

  /** Moves what is in memory to disk. If the disk fails, it stays in memory. Returns whether all is on disk. */
  store(): Promise<boolean> {
    return this.onDisk(async (spool) => {
      const parcels = [...this.memory];
      const stored: Parcel[][] = [];
      try {
        await spool.append(
          parcels.filter(({ reports }) => reports > 0),
          (run) => stored.push(run),
        );
        this.forget(parcels);
        return true;
      } catch (error) {
        this.forget(stored.flat());
        this.host.warn('could not write the outbox; keeping it in memory', { cause: (error as Error).message });
        return false;
      }
    }, false);
  }

  /** Drops the oldest reports until the rest are within the bound. */
  async trim(): Promise<void> {
    await this.onDisk(async (spool) => {
      while (this.bytes > this.maxBytes && !spool.isEmpty) {
        const { parcels, segment } = await this.readOldest(spool);
        await spool.remove(segment);
        this.countDropped(parcels);
      }
    }, undefined);
    while (this.memoryBytes > this.maxBytes) {
      const oldest = this.memory.slice(0, Math.ceil(this.memory.length / 16));
      this.forget(oldest);
      this.countDropped(oldest);
    }
  }

  private async readOldest(spool: Spool): Promise<Required<Shipment>> {
    const { read, parcels, damagedBytes } = await spool.readOldest();
    if (damagedBytes > 0) this.host.warn('part of the outbox is damaged', { file: read.path, damagedBytes });
    return { parcels, segment: read };
  }

  private countDropped(parcels: readonly Parcel[]): void {
    for (const { reports, trafficBytes } of parcels) {
      this.dropped.reports += reports;
      this.dropped.trafficBytes += trafficBytes;
    }
    this.host.warn('the outbox is full; dropped its oldest reports', { ...this.dropped, maxBytes: this.maxBytes });
  }

  private forget(parcels: readonly Parcel[]): void {
    const gone = new Set(parcels);
    this.memory = this.memory.filter((parcel) => !gone.has(parcel));
    this.memoryBytes = sizeOf(this.memory);
  }

  /** One thing at a time. */
  private onDisk<Result>(work: (spool: Spool) => Promise<Result>, withoutSpool: Result): Promise<Result> {
    const { spool } = this;
    return spool ? this.diskWork.run(() => work(spool)) : Promise.resolve(withoutSpool);
  }
}
