import { reservedArray } from './reserved-array.ts';

import { hashMultiplier, NOT_FOUND, SlotTable } from './slot-table.ts';

/** With more of the slots held, the search for another would take too long. */
const MAX_HELD_SHARE = 0.9;

/** Gives each fixed-width key a slot. Fill in `key`, then call a method. */
export class KeyTable {
  readonly key: Int32Array;
  /** Whether the last `findOrAdd` had to add. */
  wasAdded = false;
  private readonly keys: Int32Array;
  private readonly slots: SlotTable;
  private readonly multiplier = hashMultiplier();
  /** Of the key that was last looked for. */
  private hash = 0;
  private oldest = 0;
  private holds: Int32Array | undefined;
  private heldSlots = 0;

  constructor(words: number, capacity: number) {
    this.key = new Int32Array(words);
    this.keys = reservedArray(Int32Array, words * capacity);
    this.slots = new SlotTable(capacity);
  }

  find(): number {
    const { key, keys, slots } = this;
    const words = key.length;
    let hash = 0;
    for (let word = 0; word < words; word++) hash = Math.imul(hash ^ (hash >>> 15) ^ key[word], this.multiplier);
    this.hash = hash;
    for (let slot = slots.first(hash); slot !== NOT_FOUND; slot = slots.next(slot)) {
      let word = 0;
      while (word < words && keys[slot * words + word] === key[word]) word++;
      if (word === words) return slot;
    }
    return NOT_FOUND;
  }

  /** A full table makes room by dropping its oldest key that is not held. */
  findOrAdd(): number {
    const { key, keys, slots } = this;
    const found = this.find();
    this.wasAdded = found === NOT_FOUND;
    if (!this.wasAdded) return found;
    if (slots.size === slots.capacity) {
      const canSkip = this.heldSlots < MAX_HELD_SHARE * slots.capacity;
      while (canSkip && this.holds?.[this.oldest]) this.oldest = (this.oldest + 1) % slots.capacity;
      slots.remove(this.oldest);
      this.oldest = (this.oldest + 1) % slots.capacity;
    }
    const slot = slots.add(this.hash);
    for (let word = 0; word < key.length; word++) keys[slot * key.length + word] = key[word];
    return slot;
  }

  /** Adds a hold on a slot, or with -1 takes one away. Returns whether that was its first or its last. */
  hold(slot: number, change: 1 | -1): boolean {
    const holds = (this.holds ??= new Int32Array(this.slots.capacity));
    const isFirstOrLast = (holds[slot] += change) === (change > 0 ? 1 : 0);
    if (isFirstOrLast) this.heldSlots += change;
    return isFirstOrLast;
  }

  /** No slot may be held. */
  clear(): void {
    this.slots.clear();
    this.oldest = 0;
  }
}
