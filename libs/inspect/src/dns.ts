import { ADDRESS_WORDS, setIpv4 } from '@flowsieve/packets';
import { printable } from './name-search.ts';
import { TextCache } from './text-cache.ts';

// RFC 1035, section 4.1, and RFC 3596.
export const DNS_HEADER_BYTES = 12;
const FLAGS = 2;
const QUESTION_COUNT = 4;
const ANSWER_COUNT = 6;
const RESPONSE_OPCODE_AND_ERROR = 0xf80f;
const SUCCESSFUL_RESPONSE = 0x8000;
const POINTER = 0xc0;
const RECORD_FIELD_BYTES = 10;
const MAX_NAME_BYTES = 255;
const MAX_POINTERS = 32;
const RecordType = { a: 1, cname: 5, aaaa: 28 } as const;
/** More than fit in an unfragmented answer. */
const MAX_ADDRESSES = 96;
const MAX_ALIASES = 16;
const DOT = 0x2e;

/** Reads the addresses in a DNS response. The same object is refilled for each. */
export class DnsResponse {
  readonly addresses = new Int32Array(MAX_ADDRESSES * ADDRESS_WORDS);
  addressCount = 0;
  /** The question's name and then each CNAME target. `name` decodes one, since few are ever needed. */
  nameCount = 0;
  private readonly nameOffsets = new Int32Array(1 + MAX_ALIASES);
  private readonly nameText = Buffer.alloc(MAX_NAME_BYTES + 1);
  private readonly names = new TextCache(printable);
  private bytes: Buffer = Buffer.alloc(0);
  private start = 0;
  private end = 0;

  /** Returns whether the message is a successful response with at least one address. */
  read(bytes: Buffer, start: number, end: number): boolean {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    this.addressCount = 0;
    if (start + DNS_HEADER_BYTES > end || this.uint16(start + QUESTION_COUNT) !== 1) return false;
    if ((this.uint16(start + FLAGS) & RESPONSE_OPCODE_AND_ERROR) !== SUCCESSFUL_RESPONSE) return false;
    this.nameOffsets[0] = start + DNS_HEADER_BYTES;
    this.nameCount = 1;
    let at = this.skipName(start + DNS_HEADER_BYTES) + 4;
    for (let left = this.uint16(start + ANSWER_COUNT); left > 0; left--) {
      const data = this.skipName(at) + RECORD_FIELD_BYTES;
      if (data > end) break;
      at = data + this.uint16(data - 2);
      if (at > end) break;
      this.readRecord(this.uint16(data - RECORD_FIELD_BYTES), data, at - data);
    }
    return this.addressCount > 0;
  }

  /** In lower case. A malformed name is empty. */
  name(index: number): string {
    const { bytes, end, nameText } = this;
    let length = 0;
    let pointers = 0;
    for (let at = this.nameOffsets[index]; at < end;) {
      const size = bytes[at];
      if (size === 0) return this.names.get(nameText, 0, Math.max(0, length - 1));
      if (size >= POINTER) {
        if (at + 2 > end || ++pointers > MAX_POINTERS) break;
        at = this.start + (this.uint16(at) & 0x3fff);
      } else {
        if (at + 1 + size > end || length + size > MAX_NAME_BYTES) break;
        for (const labelEnd = ++at + size; at < labelEnd;) nameText[length++] = bytes[at++];
        nameText[length++] = DOT;
      }
    }
    return '';
  }

  private readRecord(type: number, data: number, size: number): void {
    const { bytes, addresses } = this;
    if (type === RecordType.cname && this.nameCount <= MAX_ALIASES) this.nameOffsets[this.nameCount++] = data;
    if (this.addressCount === MAX_ADDRESSES) return;
    if (type === RecordType.a && size === 4) {
      setIpv4(addresses, ADDRESS_WORDS * this.addressCount++, bytes.readInt32BE(data));
    } else if (type === RecordType.aaaa && size === 16) {
      const at = ADDRESS_WORDS * this.addressCount++;
      for (let word = 0; word < ADDRESS_WORDS; word++) addresses[at + word] = bytes.readInt32BE(data + 4 * word);
    }
  }

  private skipName(from: number): number {
    let at = from;
    while (at < this.end) {
      const size = this.bytes[at];
      if (size === 0) return at + 1;
      if (size >= POINTER) return at + 2;
      at += 1 + size;
    }
    return at;
  }

  private uint16(at: number): number {
    return (this.bytes[at] << 8) | this.bytes[at + 1];
  }
}
