import { appendFile, readdir, readFile, rm, stat, truncate } from 'node:fs/promises';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { Parcel } from './parcel.ts';

/** The 1 is the format's version. */
const SEGMENT_NAME = /^outbox-1-(\d{12})$/;
/** A segment is sent, and dropped, whole. */
const SEGMENT_BYTES = 256 << 10;
/** A record's header, little-endian. The checksum is of all that follows it, up to the record's end. */
const CHECKSUM = 0;
const LENGTH = 4;
const REPORTS = 8;
const TRAFFIC_BYTES = 12;
const HEADER_BYTES = 20;
/** Worn flash, or a file that someone has deleted. Waiting for it would hold up all that follow. */
const LOST_FILE_CODES = new Set<string | undefined>(['EIO', 'EBADMSG', 'ENOENT']);

export interface Segment {
  path: string;
  bytes: number;
}

/** Undelivered messages on disk, in files that are only appended to, which spares a gateway's flash. */
export class Spool {
  bytes: number;
  private readonly directory: string;
  /** The oldest first. */
  private readonly segments: Segment[];
  private nextNumber: number;
  /** An earlier run's last segment may end in a torn record, so it is never appended to. */
  private open: Segment | undefined;

  private constructor(directory: string, segments: Segment[], nextNumber: number) {
    this.directory = directory;
    this.segments = segments;
    this.nextNumber = nextNumber;
    this.bytes = segments.reduce((sum, { bytes }) => sum + bytes, 0);
  }

  static async open(directory: string): Promise<Spool> {
    const names = (await readdir(directory)).filter((name) => SEGMENT_NAME.test(name)).sort();
    const paths = names.map((name) => join(directory, name));
    const segments = await Promise.all(paths.map(async (path) => ({ path, bytes: (await stat(path)).size })));
    return new Spool(directory, segments, Number(SEGMENT_NAME.exec(names.at(-1) ?? '')?.[1] ?? 0) + 1);
  }

  get isEmpty(): boolean {
    return this.segments.length === 0;
  }

  /** `onStored` gets the parcels that would outlast a power cut. Calls must not overlap with any other. */
  async append(parcels: readonly Parcel[], onStored?: (parcels: Parcel[]) => void): Promise<void> {
    for (let first = 0, end = 0; first < parcels.length; first = end) {
      const segment = this.open && this.open.bytes < SEGMENT_BYTES ? this.open : this.addSegment();
      for (let bytes = segment.bytes; end < parcels.length && bytes < SEGMENT_BYTES; end++) {
        bytes += HEADER_BYTES + parcels[end].value.length;
      }
      const run = parcels.slice(first, end);
      await this.write(segment, Buffer.concat(run.map(toRecord)));
      onStored?.(run);
    }
  }

  /** The segment may grow afterwards, so `remove` takes the size that was read. */
  async readOldest(): Promise<{ read: Segment; parcels: Parcel[]; damagedBytes: number }> {
    const read = { ...this.segments[0] };
    try {
      return { read, ...fromRecords(await readFile(read.path)) };
    } catch (error) {
      if (!LOST_FILE_CODES.has((error as NodeJS.ErrnoException).code)) throw error;
      return { read, parcels: [], damagedBytes: read.bytes };
    }
  }

  /** Leaves a segment that has grown since it was read, to be read again. The cluster counts a report once. */
  async remove({ path, bytes }: Segment): Promise<void> {
    const oldest = this.segments.at(0);
    if (oldest?.path !== path) return;
    if (this.open === oldest) this.open = undefined;
    if (oldest.bytes !== bytes) return;
    this.segments.shift();
    this.bytes -= bytes;
    // A file that stays is sent again after a restart, and counts once.
    await rm(path).catch(() => undefined);
  }

  private async write(segment: Segment, data: Buffer): Promise<void> {
    this.open = undefined;
    try {
      await appendFile(segment.path, data, { mode: 0o600, flush: true });
    } catch (error) {
      // A full disk is tried again each second, which must leave no torn record and no empty file.
      if (segment.bytes === 0) this.segments.pop();
      await (segment.bytes === 0 ? rm(segment.path) : truncate(segment.path, segment.bytes)).catch(() => undefined);
      throw error;
    }
    this.open = segment;
    segment.bytes += data.length;
    this.bytes += data.length;
  }

  private addSegment(): Segment {
    const name = `outbox-1-${String(this.nextNumber++).padStart(12, '0')}`;
    const segment = { path: join(this.directory, name), bytes: 0 };
    this.segments.push(segment);
    return segment;
  }
}

function toRecord({ value, reports, trafficBytes }: Parcel): Buffer {
  const record = Buffer.concat([Buffer.alloc(HEADER_BYTES), value]);
  record.writeUInt32LE(value.length, LENGTH);
  record.writeUInt32LE(reports, REPORTS);
  record.writeDoubleLE(trafficBytes, TRAFFIC_BYTES);
  record.writeUInt32LE(crc32(record.subarray(LENGTH)), CHECKSUM);
  return record;
}

function fromRecords(data: Buffer): { parcels: Parcel[]; damagedBytes: number } {
  const parcels: Parcel[] = [];
  let at = 0;
  while (at + HEADER_BYTES <= data.length) {
    const end = at + HEADER_BYTES + data.readUInt32LE(at + LENGTH);
    if (end > data.length || crc32(data.subarray(at + LENGTH, end)) !== data.readUInt32LE(at + CHECKSUM)) break;
    parcels.push({
      value: data.subarray(at + HEADER_BYTES, end),
      reports: data.readUInt32LE(at + REPORTS),
      trafficBytes: data.readDoubleLE(at + TRAFFIC_BYTES),
    });
    at = end;
  }
  return { parcels, damagedBytes: data.length - at };
}
