import { KeyTable, NOT_FOUND } from '@flowsieve/flows';
import { ADDRESS_WORDS } from '@flowsieve/packets';

export interface PortRange {
  first: number;
  last: number;
}

export const ALL_PORTS: PortRange = { first: 0, last: 0xffff };

export interface Block extends PortRange {
  name: string;
  /** For the plan to fill in. */
  owner: number;
}

/** Longest-prefix match over very many prefixes of a few lengths, each with its port blocks, as a CGNAT has. */
export class AddressMap {
  readonly blocks: Block[] = [];
  private readonly prefixes: KeyTable;
  /** By slot, in port order. */
  private readonly blocksOf: Block[][] = [];
  /** The longest first. */
  private lengths: number[] = [];

  constructor(capacity: number) {
    this.prefixes = new KeyTable(ADDRESS_WORDS + 1, capacity);
  }

  /** Returns the name of another subscriber who has some of the same ports, and then adds nothing. */
  add({ words, bits }: { words: Int32Array; bits: number }, ports: PortRange, name: string): string | undefined {
    this.setKey(words, 0, bits);
    const blocks = (this.blocksOf[this.prefixes.findOrAdd()] ??= []);
    const start = firstEndingFrom(blocks, ports.first);
    let end = start;
    while (end < blocks.length && blocks[end].first <= ports.last) end++;
    const overlapping = blocks.slice(start, end);
    const rival = overlapping.find((block) => block.name !== name);
    if (rival) return rival.name;
    const first = Math.min(ports.first, overlapping.at(0)?.first ?? Infinity);
    const block = { first, last: Math.max(ports.last, overlapping.at(-1)?.last ?? 0), name, owner: 0 };
    blocks.splice(start, end - start, block);
    this.blocks.push(block);
    if (!this.lengths.includes(bits)) this.lengths = [...this.lengths, bits].sort((a, b) => b - a);
    return undefined;
  }

  find(words: Int32Array, at: number, port: number): Block | undefined {
    for (const bits of this.lengths) {
      this.setKey(words, at, bits);
      const slot = this.prefixes.find();
      if (slot === NOT_FOUND) continue;
      const blocks = this.blocksOf[slot];
      const index = firstEndingFrom(blocks, port);
      if (index < blocks.length && blocks[index].first <= port) return blocks[index];
    }
    return undefined;
  }

  private setKey(words: Int32Array, at: number, bits: number): void {
    const { key } = this.prefixes;
    for (let word = 0, left = bits; word < ADDRESS_WORDS; word++, left -= 32) {
      key[word] = left >= 32 ? words[at + word] : left > 0 ? words[at + word] & (-1 << (32 - left)) : 0;
    }
    key[ADDRESS_WORDS] = bits;
  }
}

function firstEndingFrom(blocks: readonly Block[], port: number): number {
  let low = 0;
  for (let high = blocks.length; low < high;) {
    const middle = (low + high) >> 1;
    if (blocks[middle].last < port) low = middle + 1;
    else high = middle;
  }
  return low;
}
