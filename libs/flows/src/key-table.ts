export const NOT_FOUND = -1;

/**
 * Gives each fixed-width key a small number, its slot, by which other typed arrays are indexed.
 * Freed slots are used again first, so memory is touched only as far as the table has ever been full.
 */
export class KeyTable {
  /** Fill this in, then call `find`, and `add` if need be. */
  readonly key: Int32Array;
  /** The key of a slot starts at `slot * key.length`. */
  readonly keys: Int32Array;
  readonly capacity: number;
  size = 0;
  /** No slot at or past this has been used. */
  highWater = 0;
  /** These three hold a slot plus one, so that untouched memory means "none". */
  private readonly buckets: Int32Array;
  private readonly next: Int32Array;
  private firstFree = 0;
  /** The bucket plus one, or 0 for a free slot. */
  private readonly bucketOf: Int32Array;
  private readonly shift: number;
  private lastBucket = 0;
  /** Keeps senders from choosing keys that collide. */
  private readonly seed = (Math.random() * 2 ** 32) | 0;

  constructor(words: number, capacity: number) {
    this.key = new Int32Array(words);
    this.keys = new Int32Array(words * capacity);
    this.capacity = capacity;
    this.shift = Math.clz32(capacity);
    this.buckets = new Int32Array(2 ** (32 - this.shift));
    this.next = new Int32Array(capacity);
    this.bucketOf = new Int32Array(capacity);
  }

  find(): number {
    const { key, keys } = this;
    const words = key.length;
    let hash = this.seed;
    for (let word = 0; word < words; word++) hash = Math.imul(hash ^ (hash >>> 15) ^ key[word], 0x9e3779b1);
    this.lastBucket = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) >>> this.shift;
    for (let slot = this.buckets[this.lastBucket] - 1; slot !== NOT_FOUND; slot = this.next[slot] - 1) {
      let word = 0;
      while (word < words && keys[slot * words + word] === key[word]) word++;
      if (word === words) return slot;
    }
    return NOT_FOUND;
  }

  /** Adds the key of the last `find`. The caller has made room. */
  add(): number {
    const { key, keys } = this;
    const slot = this.firstFree === 0 ? this.highWater++ : this.firstFree - 1;
    if (this.firstFree !== 0) this.firstFree = this.next[slot];
    for (let word = 0; word < key.length; word++) keys[slot * key.length + word] = key[word];
    this.next[slot] = this.buckets[this.lastBucket];
    this.buckets[this.lastBucket] = slot + 1;
    this.bucketOf[slot] = this.lastBucket + 1;
    this.size++;
    return slot;
  }

  remove(slot: number): void {
    const bucket = this.bucketOf[slot] - 1;
    let previous = this.buckets[bucket] - 1;
    if (previous === slot) {
      this.buckets[bucket] = this.next[slot];
    } else {
      while (this.next[previous] - 1 !== slot) previous = this.next[previous] - 1;
      this.next[previous] = this.next[slot];
    }
    this.bucketOf[slot] = 0;
    this.next[slot] = this.firstFree;
    this.firstFree = slot + 1;
    this.size--;
  }

  has(slot: number): boolean {
    return this.bucketOf[slot] !== 0;
  }

  clear(): void {
    for (let slot = 0; slot < this.highWater; slot++) {
      if (this.has(slot)) this.buckets[this.bucketOf[slot] - 1] = 0;
      this.bucketOf[slot] = 0;
    }
    this.size = this.highWater = this.firstFree = 0;
  }
}

/** A key table that makes room by dropping its oldest key. */
export class KeyCache extends KeyTable {
  private oldest = 0;

  findOrAdd(): number {
    const slot = this.find();
    if (slot !== NOT_FOUND) return slot;
    if (this.size === this.capacity) {
      this.remove(this.oldest);
      this.oldest = (this.oldest + 1) % this.capacity;
    }
    return this.add();
  }
}
