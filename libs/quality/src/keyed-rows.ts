export const ABSENT = -1;
const WAYS = 4;
const KEY_WORDS = 2;

/**
 * A fixed number of rows that all flows share, found by a lane's identity and a 32-bit key. A new row displaces the
 * stalest of four, so an overfull table loses samples and never gives wrong ones.
 */
export class KeyedRows {
  /** A row is its key, the time of its last use, and the caller's fields. */
  private readonly numbers: Float64Array;
  private readonly words: Int32Array;
  private readonly width: number;
  private readonly shift: number;

  /** `rows` is rounded down to a power of two. */
  constructor(rows: number, fields: number) {
    this.width = 2 + fields;
    this.shift = Math.clz32(rows / WAYS) + 1;
    this.numbers = new Float64Array(2 ** (32 - this.shift) * WAYS * this.width);
    this.words = new Int32Array(this.numbers.buffer);
  }

  find(identity: number, key: number): number {
    const { words, width } = this;
    for (let way = 0, row = this.firstRow(identity, key); way < WAYS; way++, row += width) {
      if (words[KEY_WORDS * row] === identity && words[KEY_WORDS * row + 1] === key) return row;
    }
    return ABSENT;
  }

  /** The fields are left as they were. */
  add(identity: number, key: number, time: number): number {
    const first = this.firstRow(identity, key);
    let stalest = first;
    for (let way = 1; way < WAYS; way++) {
      const row = first + way * this.width;
      if (this.time(row) < this.time(stalest)) stalest = row;
    }
    this.words[KEY_WORDS * stalest] = identity;
    this.words[KEY_WORDS * stalest + 1] = key;
    this.setTime(stalest, time);
    return stalest;
  }

  remove(row: number): void {
    this.numbers[row] = this.numbers[row + 1] = 0;
  }

  time(row: number): number {
    return this.numbers[row + 1];
  }

  setTime(row: number, time: number): void {
    this.numbers[row + 1] = time;
  }

  get(row: number, field: number): number {
    return this.numbers[row + 2 + field];
  }

  set(row: number, field: number, value: number): void {
    this.numbers[row + 2 + field] = value;
  }

  increase(row: number, field: number, amount: number): void {
    this.numbers[row + 2 + field] += amount;
  }

  private firstRow(identity: number, key: number): number {
    const mixed = Math.imul(key ^ Math.imul(identity, 0x85ebca6b), 0x9e3779b1);
    return (Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35) >>> this.shift) * WAYS * this.width;
  }
}
