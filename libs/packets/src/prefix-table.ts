import { FlowsieveError } from '@flowsieve/errors';
import { IPV4_PREFIX_BITS, isIpv4, parsePrefix, type Prefix } from './address.ts';

const BUCKET_BITS = 12;

interface Entry<Value> extends Prefix {
  value: Value;
}

/** Longest-prefix match. Of two equal prefixes, the one listed first wins. */
export class PrefixTable<Value> {
  /** By an address's first bits: IPv4's, then IPv6's. */
  private readonly buckets = new Array<Entry<Value>[] | undefined>(2 << BUCKET_BITS).fill(undefined);

  constructor(entries: Iterable<readonly [prefix: string, value: Value]>) {
    for (const [text, value] of entries) {
      const prefix = parsePrefix(text);
      if (!prefix) throw new FlowsieveError('bad-usage', `"${text}" is not an address or a prefix like 192.0.2.0/24`);
      const familyBits = prefix.bits - (isIpv4(prefix.words, 0) ? IPV4_PREFIX_BITS : 0);
      const span = 1 << Math.max(0, Math.min(BUCKET_BITS, BUCKET_BITS - familyBits));
      const first = bucketOf(prefix.words, 0) & -span;
      const entry = { ...prefix, value };
      for (let index = first; index < first + span; index++) (this.buckets[index] ??= []).push(entry);
    }
    this.buckets.forEach((bucket) => bucket?.sort((a, b) => b.bits - a.bits));
  }

  find(words: Int32Array, at: number, accept?: (value: Value) => boolean): Value | undefined {
    const bucket = this.buckets[bucketOf(words, at)];
    for (let index = 0; bucket && index < bucket.length; index++) {
      const entry = bucket[index];
      if (contains(entry, words, at) && (!accept || accept(entry.value))) return entry.value;
    }
    return undefined;
  }
}

function bucketOf(words: Int32Array, at: number): number {
  const shift = 32 - BUCKET_BITS;
  return isIpv4(words, at) ? words[at + 3] >>> shift : (1 << BUCKET_BITS) + (words[at] >>> shift);
}

function contains(prefix: Prefix, words: Int32Array, at: number): boolean {
  for (let word = 0, bits = prefix.bits; bits > 0; word++, bits -= 32) {
    const difference = prefix.words[word] ^ words[at + word];
    if ((bits >= 32 ? difference : difference >>> (32 - bits)) !== 0) return false;
  }
  return true;
}
