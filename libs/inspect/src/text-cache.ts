import { startsWith } from './prefix.ts';

const SLOT_BITS = 13;

/**
 * Remembers what was made of recent texts from the network. Most names come again and again, and finding one costs a
 * fraction of decoding it. The flows of one name then share one string, too.
 */
export class TextCache<Value> {
  private readonly make: (text: string) => Value;
  private readonly entries = new Array<{ text: string; value: Value } | undefined>(1 << SLOT_BITS).fill(undefined);

  /** `make` takes the bytes as Latin-1. */
  constructor(make: (text: string) => Value) {
    this.make = make;
  }

  get(bytes: Buffer, start: number, end: number): Value {
    let hash = 0;
    for (let at = start; at < end; at++) hash = (Math.imul(hash, 31) + bytes[at]) | 0;
    const slot = Math.imul(hash, 0x9e3779b1) >>> (32 - SLOT_BITS);
    const entry = this.entries[slot];
    if (entry?.text.length === end - start && startsWith(bytes, start, end, entry.text)) return entry.value;
    const text = bytes.toString('latin1', start, end);
    return (this.entries[slot] = { text, value: this.make(text) }).value;
  }
}
