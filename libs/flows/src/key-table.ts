import { hashMultiplier, NOT_FOUND, SlotTable } from './slot-table.ts';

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

  constructor(words: number, capacity: number) {
    this.key = new Int32Array(words);
    this.keys = new Int32Array(words * capacity);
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

  /** A full table makes room by dropping its oldest key. */
  findOrAdd(): number {
    const { key, keys, slots } = this;
    const found = this.find();
    this.wasAdded = found === NOT_FOUND;
    if (!this.wasAdded) return found;
    if (slots.size === slots.capacity) {
      slots.remove(this.oldest);
      this.oldest = (this.oldest + 1) % slots.capacity;
    }
    const slot = slots.add(this.hash);
    for (let word = 0; word < key.length; word++) keys[slot * key.length + word] = key[word];
    return slot;
  }

  clear(): void {
    this.slots.clear();
    this.oldest = 0;
  }
}
