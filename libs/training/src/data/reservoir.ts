import type { Random } from '../random.ts';

/** A uniform sample of a stream of any length. */
export class Reservoir<Item> {
  readonly kept: Item[] = [];
  seen = 0;
  private readonly capacity: number;
  private readonly random: Random;

  constructor(capacity: number, random: Random) {
    this.capacity = capacity;
    this.random = random;
  }

  add(item: Item): void {
    const place = ++this.seen <= this.capacity ? this.kept.length : this.random.below(this.seen);
    if (place < this.capacity) this.kept[place] = item;
  }
}
