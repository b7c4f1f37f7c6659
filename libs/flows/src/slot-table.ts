import { reservedArray } from './reserved-array.ts';

export const NOT_FOUND = -1;

const FIRST_BUCKET_BITS = 6;
const BUCKETS_PER_SLOT = 3;

/**
 * Hands out small numbers, slots, by which typed arrays are indexed, and finds them again by a hash.
 * Freed slots are used again first, so memory is touched only as far as the table has ever been full.
 */
export class SlotTable {
  readonly capacity: number;
  size = 0;
  /** No slot at or past this has been used. */
  highWater = 0;
  /** These three hold a slot plus one, so that untouched memory means "none". */
  private readonly buckets: Int32Array;
  private readonly links: Int32Array;
  private firstFree = 0;
  /** From `mix`, or 0 for a free slot. */
  private readonly hashes: Int32Array;
  /** Only the first buckets are in use, and more as the table fills, so that they stay in the processor's cache. */
  private shift = 32 - FIRST_BUCKET_BITS;
  private readonly leastShift: number;

  constructor(capacity: number) {
    this.capacity = capacity;
    this.leastShift = Math.min(this.shift, Math.clz32(capacity));
    this.buckets = reservedArray(Int32Array, 2 ** (32 - this.leastShift));
    this.links = reservedArray(Int32Array, capacity);
    this.hashes = reservedArray(Int32Array, capacity);
  }

  /** The first slot that may have this hash. */
  first(hash: number): number {
    return this.buckets[mix(hash) >>> this.shift] - 1;
  }

  next(slot: number): number {
    return this.links[slot] - 1;
  }

  /** The caller has made room. */
  add(hash: number): number {
    if (this.size * BUCKETS_PER_SLOT >= 1 << (32 - this.shift) && this.shift > this.leastShift) this.grow();
    const slot = this.firstFree - 1 === NOT_FOUND ? this.highWater : this.firstFree - 1;
    this.firstFree = this.links[slot];
    this.highWater = Math.max(this.highWater, slot + 1);
    this.hashes[slot] = mix(hash);
    this.link(slot);
    this.size++;
    return slot;
  }

  remove(slot: number): void {
    const bucket = this.hashes[slot] >>> this.shift;
    let previous = this.buckets[bucket] - 1;
    if (previous === slot) {
      this.buckets[bucket] = this.links[slot];
    } else {
      while (this.next(previous) !== slot) previous = this.next(previous);
      this.links[previous] = this.links[slot];
    }
    this.hashes[slot] = 0;
    this.links[slot] = this.firstFree;
    this.firstFree = slot + 1;
    this.size--;
  }

  has(slot: number): boolean {
    return this.hashes[slot] !== 0;
  }

  clear(): void {
    this.emptyBuckets();
    this.hashes.fill(0, 0, this.highWater);
    this.links.fill(0, 0, this.highWater);
    this.shift = 32 - FIRST_BUCKET_BITS;
    this.size = this.highWater = this.firstFree = 0;
  }

  private link(slot: number): void {
    const bucket = this.hashes[slot] >>> this.shift;
    this.links[slot] = this.buckets[bucket];
    this.buckets[bucket] = slot + 1;
  }

  /** The table is fuller than it has ever been, so no slot below the high water is free. */
  private grow(): void {
    this.emptyBuckets();
    this.shift--;
    for (let slot = 0; slot < this.highWater; slot++) this.link(slot);
  }

  private emptyBuckets(): void {
    this.buckets.fill(0, 0, 2 ** (32 - this.shift));
  }
}

/** Spreads a hash into the high bits, which choose the bucket. Never 0. */
function mix(hash: number): number {
  return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) | 1;
}

/** Random, so that senders cannot choose keys that collide. */
export function hashMultiplier(): number {
  return (Math.random() * 2 ** 32) | 1;
}
