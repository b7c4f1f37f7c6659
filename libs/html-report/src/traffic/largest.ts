/** Keeps the largest of any number of items, in bounded memory. */
export class Largest<Item> {
  private readonly limit: number;
  private readonly entries: { item: Item; size: number }[] = [];
  private floor = -Infinity;

  constructor(limit: number) {
    this.limit = limit;
  }

  add(item: Item, size: number): void {
    if (size > this.floor && this.entries.push({ item, size }) === 2 * this.limit) this.trim();
  }

  /** Largest first. */
  items(): Item[] {
    this.trim();
    return this.entries.map(({ item }) => item);
  }

  private trim(): void {
    this.entries.sort((a, b) => b.size - a.size).splice(this.limit);
    if (this.entries.length === this.limit) this.floor = this.entries[this.limit - 1].size;
  }
}
