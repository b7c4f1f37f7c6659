import type { Entry } from '@flowsieve/usage';

/** Entries summed over subscribers and hours. A labelled increment is too slow to make for each. */
export class Totals {
  private readonly totals = new Map<string, Omit<Entry, 'hour'>>();

  add(entries: Iterable<Entry>): void {
    for (const entry of entries) {
      const keys = entry.keys.slice(1);
      const name = keys.join();
      const sums = this.totals.get(name)?.values;
      if (!sums) this.totals.set(name, { keys, values: [...entry.values] });
      else for (let at = 0; at < sums.length; at++) sums[at] += entry.values[at];
    }
  }

  take(): Omit<Entry, 'hour'>[] {
    const taken = [...this.totals.values()];
    this.totals.clear();
    return taken;
  }
}
