export const MAX_INPUT_BYTES = 8192;
const USUAL_INPUT_BYTES = 640;
const LONG_INPUT_ODDS = 64;
const EDGES = [0, 1, 2, 0x3f, 0x40, 0x7f, 0x80, 0xff, 0x100, 0x3fff, 0x7fff, 0xffff, 2 ** 31 - 1, 2 ** 31, 2 ** 32 - 1];
/** The largest safe integer, and the largest of 64 bits, as protobuf writes them. */
const VARINTS = ['ffffffffffffff0f', 'ffffffffffffffffff01'].map((hex) => Buffer.from(hex, 'hex'));

/** Changes inputs at random, in the ways that AFL and libFuzzer do. The same seed gives the same changes. */
export class Mutator {
  private state: number;
  private readonly numbers: number[];
  private readonly tokens: Buffer[];

  constructor(seed: number, literals: readonly (string | number)[]) {
    const distinct = [...new Set([...EDGES, ...literals])];
    this.state = Math.imul(seed, 0x9e3779b1) | 1;
    this.numbers = distinct.filter((literal) => typeof literal === 'number');
    this.tokens = [...VARINTS, ...distinct.flatMap(encodings)];
  }

  mutate(inputs: readonly Buffer[]): Buffer {
    // Short inputs run faster, and a change to one is likelier to matter.
    const [shortest] = [this.pick(inputs), this.pick(inputs), this.pick(inputs)].sort((a, b) => a.length - b.length);
    let input: Buffer = Buffer.from(shortest);
    for (let count = 1 << this.below(3); count > 0; count--) input = this.change(input, inputs);
    return input.subarray(0, this.below(LONG_INPUT_ODDS) === 0 ? MAX_INPUT_BYTES : USUAL_INPUT_BYTES);
  }

  private change(input: Buffer, inputs: readonly Buffer[]): Buffer {
    const at = this.below(input.length);
    const splice = (removed: number, added: Buffer): Buffer =>
      Buffer.concat([input.subarray(0, at), added, input.subarray(at + removed)]);
    switch (this.below(12)) {
      case 0:
        input[at] ^= 1 << this.below(8);
        return input;
      case 1:
        input[at] = this.below(256);
        return input;
      case 2:
        input[at] += this.below(17) - 8;
        return input;
      case 3:
      case 4:
        this.pick(this.tokens).copy(input, at);
        return input;
      case 5:
        return splice(this.below(2), this.pick(this.tokens));
      case 6:
        return splice(this.length(), Buffer.alloc(0));
      case 7:
        return splice(0, this.partOf(this.pick(inputs)));
      case 8:
        this.partOf(this.pick(inputs)).copy(input, at);
        return input;
      case 9:
        return splice(0, Buffer.concat(Array<Buffer>(this.below(20)).fill(input.subarray(at, at + this.length()))));
      case 10:
        return input.subarray(0, at);
      default: {
        const decimal = String(this.below(2) ? this.pick(this.numbers) : this.length());
        return splice(input.length, Buffer.from(input.toString('latin1', at).replace(/\d+/, decimal), 'latin1'));
      }
    }
  }

  private partOf(input: Buffer): Buffer {
    return input.subarray(this.below(input.length)).subarray(0, this.length());
  }

  /** Mostly short. */
  private length(): number {
    return 1 + this.below(1 << this.below(9));
  }

  private pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }

  /** Marsaglia's xorshift32. */
  private below(limit: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return Math.floor(((this.state >>> 0) / 2 ** 32) * limit);
  }
}

/** A number comes in each width that holds it, and in both byte orders. */
function encodings(literal: string | number): Buffer[] {
  if (typeof literal === 'string') return [Buffer.from(literal, 'latin1')];
  return [1, 2, 4]
    .filter((width) => literal < 256 ** width)
    .flatMap((width) => {
      const encoded = Buffer.alloc(width);
      encoded.writeUIntBE(literal, 0, width);
      return [encoded, Buffer.from(encoded).reverse()];
    });
}
