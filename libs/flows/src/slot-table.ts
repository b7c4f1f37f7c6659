export const NOT_FOUND = -1;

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
  /** The bucket plus one, or 0 for a free slot. */
  private readonly bucketOf: Int32Array;
  private readonly shift: number;

  constructor(capacity: number) {
    this.capacity = capacity;
    this.shift = Math.clz32(capacity);
    this.buckets = new Int32Array(2 ** (32 - this.shift));
    this.links = new Int32Array(capacity);
    this.bucketOf = new Int32Array(capacity);
  }

  /** The first slot that may have this hash. */
  first(hash: number): number {
    return this.buckets[this.bucketFor(hash)] - 1;
  }

  next(slot: number): number {
    return this.links[slot] - 1;
  }

  /** The caller has made room. */
  add(hash: number): number {
    const bucket = this.bucketFor(hash);
    const slot = this.firstFree - 1 === NOT_FOUND ? this.highWater : this.firstFree - 1;
    this.firstFree = this.links[slot];
    this.highWater = Math.max(this.highWater, slot + 1);
    this.links[slot] = this.buckets[bucket];
    this.buckets[bucket] = slot + 1;
    this.bucketOf[slot] = bucket + 1;
    this.size++;
    return slot;
  }

  remove(slot: number): void {
    const bucket = this.bucketOf[slot] - 1;
    let previous = this.buckets[bucket] - 1;
    if (previous === slot) {
      this.buckets[bucket] = this.links[slot];
    } else {
      while (this.next(previous) !== slot) previous = this.next(previous);
      this.links[previous] = this.links[slot];
    }
    this.bucketOf[slot] = 0;
    this.links[slot] = this.firstFree;
    this.firstFree = slot + 1;
    this.size--;
  }

  has(slot: number): boolean {
    return this.bucketOf[slot] !== 0;
  }

  clear(): void {
    for (let slot = 0; slot < this.highWater; slot++) {
      if (this.has(slot)) this.buckets[this.bucketOf[slot] - 1] = 0;
      this.bucketOf[slot] = this.links[slot] = 0;
    }
    this.size = this.highWater = this.firstFree = 0;
  }

  private bucketFor(hash: number): number {
    return Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> this.shift;
  }
}

/** Random, so that senders cannot choose keys that collide. */
export function hashMultiplier(): number {
  return (Math.random() * 2 ** 32) | 1;
}
