/**
 * A set of sequence numbers, kept as sorted ranges. Reports mostly come in order, so the ranges stay few. While one
 * service's classifier lags they are many, so new numbers are merged in all at once.
 */
export class NumberRanges {
  private merged: number[];
  private readonly added = new Set<number>();

  constructor(bounds: number[] = []) {
    this.merged = bounds;
  }

  /** The first number of each range, and the one after its last. */
  get bounds(): number[] {
    if (this.added.size > 0) this.merged = merge(this.merged, Float64Array.from(this.added).sort());
    this.added.clear();
    return this.merged;
  }

  /** How many numbers from 0 to the highest are not in the set. */
  get missing(): number {
    const { bounds } = this;
    return (bounds.at(0) ?? 0) + lengthOfGaps(bounds.slice(1, -1));
  }

  has(number: number): boolean {
    return this.boundsUpTo(number) % 2 === 1 || this.added.has(number);
  }

  /** Returns false if the number was there already. */
  add(number: number): boolean {
    if (this.has(number)) return false;
    this.added.add(number);
    return true;
  }

  /** Fills all gaps, and returns their bounds. */
  closeGaps(): number[] {
    const { bounds } = this;
    this.merged = [...bounds.slice(0, 1), ...bounds.slice(-1)];
    return bounds.slice(1, -1);
  }

  /** Undoes `closeGaps` for some of its gaps, in any order. */
  openGaps(gaps: number[]): void {
    this.merged = Array.from(Float64Array.from(this.bounds.concat(gaps)).sort());
  }

  private boundsUpTo(number: number): number {
    let low = 0;
    for (let high = this.merged.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.merged[middle] <= number) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}

/** Takes the first number of each gap, and the one after its last. */
export function lengthOfGaps(gaps: readonly number[]): number {
  let length = 0;
  for (let at = 0; at < gaps.length; at += 2) length += gaps[at + 1] - gaps[at];
  return length;
}

/** `numbers` are sorted, and none is within the bounds. */
function merge(bounds: number[], numbers: Float64Array): number[] {
  const merged: number[] = [];
  for (let at = 0, next = 0; at < bounds.length || next < numbers.length;) {
    const isRange = next === numbers.length || (at < bounds.length && bounds[at] < numbers[next]);
    const first = isRange ? bounds[at++] : numbers[next++];
    const after = isRange ? bounds[at++] : first + 1;
    if (merged.at(-1) === first) merged[merged.length - 1] = after;
    else merged.push(first, after);
  }
  return merged;
}
