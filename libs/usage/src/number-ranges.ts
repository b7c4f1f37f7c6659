/** A set of sequence numbers, kept as sorted ranges. Reports mostly come in order, so the ranges stay few. */
export class NumberRanges {
  /** The first number of each range, and the one after its last. */
  readonly bounds: number[];

  constructor(bounds: number[] = []) {
    this.bounds = bounds;
  }

  /** How many numbers from 0 to the highest are not in the set. */
  get missing(): number {
    let count = this.bounds.at(0) ?? 0;
    for (let at = 2; at < this.bounds.length; at += 2) count += this.bounds[at] - this.bounds[at - 1];
    return count;
  }

  /** Returns false if the number was there already. */
  add(number: number): boolean {
    const { bounds } = this;
    const at = this.boundsUpTo(number);
    if (at % 2 === 1) return false;
    const joinsLeft = at > 0 && bounds[at - 1] === number;
    const joinsRight = at < bounds.length && bounds[at] === number + 1;
    if (joinsLeft && joinsRight) bounds.splice(at - 1, 2);
    else if (joinsLeft) bounds[at - 1]++;
    else if (joinsRight) bounds[at]--;
    else bounds.splice(at, 0, number, number + 1);
    return true;
  }

  private boundsUpTo(number: number): number {
    let low = 0;
    for (let high = this.bounds.length; low < high;) {
      const middle = (low + high) >>> 1;
      if (this.bounds[middle] <= number) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
