import { ADDRESS_WORDS, setIpv4 } from '@flowsieve/packets';
import { printable } from './name-search.ts';
import { TextCache } from './text-cache.ts';

// RFC 1035, section 4.1, RFC 3596, and RFC 9460, section 2.2.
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
const RecordType = { a: 1, cname: 5, aaaa: 28, https: 65 } as const;
const PRIORITY_BYTES = 2;
const PARAMETER_HEADER_BYTES = 4;
const Parameter = { ipv4Hint: 4, ipv6Hint: 6 } as const;
const IPV4_BYTES = 4;
const IPV6_BYTES = 16;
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
      this.readRecord(this.uint16(data - RECORD_FIELD_BYTES), data, at);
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

  private readRecord(type: number, start: number, end: number): void {
    if (type === RecordType.cname && this.nameCount <= MAX_ALIASES) this.nameOffsets[this.nameCount++] = start;
    else if (type === RecordType.a) this.readAddresses(start, end, IPV4_BYTES);
    else if (type === RecordType.aaaa) this.readAddresses(start, end, IPV6_BYTES);
    else if (type === RecordType.https) this.readHints(start, end);
  }

  /** A client may connect to these before its other look-ups are answered. */
  private readHints(start: number, end: number): void {
    for (let at = this.skipName(start + PRIORITY_BYTES); at + PARAMETER_HEADER_BYTES <= end;) {
      const key = this.uint16(at);
      const value = at + PARAMETER_HEADER_BYTES;
      at = value + this.uint16(at + 2);
      if (at > end) return;
      if (key === Parameter.ipv4Hint) this.readAddresses(value, at, IPV4_BYTES);
      else if (key === Parameter.ipv6Hint) this.readAddresses(value, at, IPV6_BYTES);
    }
  }

  private readAddresses(start: number, end: number, size: number): void {
    const { bytes, addresses } = this;
    if ((end - start) % size !== 0) return;
    for (let from = start; from < end && this.addressCount < MAX_ADDRESSES; from += size) {
      const at = ADDRESS_WORDS * this.addressCount++;
      if (size === IPV4_BYTES) setIpv4(addresses, at, bytes.readInt32BE(from));
      else for (let word = 0; word < ADDRESS_WORDS; word++) addresses[at + word] = bytes.readInt32BE(from + 4 * word);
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
