import ipaddr from 'ipaddr.js';

/** An address is four 32-bit words inside a larger array. IPv4 is mapped into IPv6 (RFC 4291, section 2.5.5.2). */
export const ADDRESS_WORDS = 4;
const IPV4_MARKER = 0xffff;
/** 64:ff9b::/96 (RFC 6052, section 2.1). */
const NAT64_PREFIX = 0x0064ff9b;
export const IPV4_PREFIX_BITS = 96;
const GROUPS = 8;
const DOT = 0x2e;
const COLON = 0x3a;
const DIGITS = Buffer.from('0123456789abcdef');
const MAX_ADDRESS_CHARACTERS = 39;
const scratch = Buffer.alloc(MAX_ADDRESS_CHARACTERS);

export type Address = readonly [number, number, number, number];

export interface Prefix {
  words: Int32Array;
  /** Of 128, for IPv4 too. */
  bits: number;
}

export function setIpv4(words: Int32Array, at: number, address: number): void {
  words[at] = 0;
  words[at + 1] = 0;
  words[at + 2] = IPV4_MARKER;
  words[at + 3] = address;
}

export function isIpv4(words: Int32Array | Address, at: number): boolean {
  return words[at] === 0 && words[at + 1] === 0 && words[at + 2] === IPV4_MARKER;
}

export function copyAddress(from: Int32Array, fromAt: number, to: Int32Array, toAt: number): void {
  to[toAt] = from[fromAt];
  to[toAt + 1] = from[fromAt + 1];
  to[toAt + 2] = from[fromAt + 2];
  to[toAt + 3] = from[fromAt + 3];
}

/** Like `copyAddress`, but an IPv4 server that is reached through NAT64 gets its own address back. */
export function copyUntranslated(from: Int32Array, fromAt: number, to: Int32Array, toAt: number): void {
  if (from[fromAt] === NAT64_PREFIX && (from[fromAt + 1] | from[fromAt + 2]) === 0) setIpv4(to, toAt, from[fromAt + 3]);
  else copyAddress(from, fromAt, to, toAt);
}

export function isSameAddress(first: Int32Array, firstAt: number, second: Int32Array, secondAt: number): boolean {
  return (
    ((first[firstAt] ^ second[secondAt]) |
      (first[firstAt + 1] ^ second[secondAt + 1]) |
      (first[firstAt + 2] ^ second[secondAt + 2]) |
      (first[firstAt + 3] ^ second[secondAt + 3])) ===
    0
  );
}

/** Some fixed order: -1, 0 or 1. */
export function compareAddresses(words: Int32Array, first: number, second: number): number {
  for (let word = ADDRESS_WORDS - 1; word >= 0; word--) {
    if (words[first + word] !== words[second + word]) return words[first + word] < words[second + word] ? -1 : 1;
  }
  return 0;
}

export function addressAt(words: Int32Array, at: number): Address {
  return [words[at], words[at + 1], words[at + 2], words[at + 3]];
}

/** Dotted IPv4, or IPv6 as in RFC 5952. */
export function formatAddress(address: Address): string {
  return scratch.toString('latin1', 0, writeAddress(address, scratch, 0));
}

/** Writes the text of `formatAddress`, and returns where it ends. Runs twice a flow, so it makes no string. */
export function writeAddress(address: Address, target: Buffer, start: number): number {
  const isMapped = address[0] === 0 && address[1] === 0 && address[2] === IPV4_MARKER;
  return isMapped ? writeIpv4(address[3], target, start) : writeIpv6(address, target, start);
}

function writeIpv4(word: number, target: Buffer, start: number): number {
  let at = start;
  for (let shift = 24; shift >= 0; shift -= 8) {
    const byte = (word >>> shift) & 0xff;
    if (byte >= 100) target[at++] = DIGITS[(byte / 100) | 0];
    if (byte >= 10) target[at++] = DIGITS[((byte / 10) | 0) % 10];
    target[at++] = DIGITS[byte % 10];
    if (shift > 0) target[at++] = DOT;
  }
  return at;
}

function writeIpv6(address: Address, target: Buffer, start: number): number {
  let gapStart = -1;
  let gapLength = 1;
  for (let index = 0, zeros = 0; index < GROUPS; index++) {
    zeros = groupOf(address, index) === 0 ? zeros + 1 : 0;
    if (zeros > gapLength) {
      gapLength = zeros;
      gapStart = index + 1 - zeros;
    }
  }
  let at = start;
  if (gapStart === 0) target[at++] = COLON;
  for (let index = 0; index < GROUPS; index += index === gapStart ? gapLength : 1) {
    const group = groupOf(address, index);
    for (let shift = 12; shift >= 0 && index !== gapStart; shift -= 4) {
      if (group >> shift !== 0 || shift === 0) target[at++] = DIGITS[(group >> shift) & 0xf];
    }
    if (index < GROUPS - 1) target[at++] = COLON;
  }
  return at;
}

function groupOf(address: Address, index: number): number {
  return (address[index >> 1] >>> (16 - 16 * (index & 1))) & 0xffff;
}

/** Reads `192.0.2.0/24`, `2001:db8::/32` or a single address. */
export function parsePrefix(text: string): Prefix | undefined {
  const match = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text.trim());
  if (!match) return undefined;
  const address = match[1];
  const length = match.at(2);
  const isDotted = !address.includes(':');
  // Short and octal IPv4 forms are legal in some parsers, but here they are typing mistakes.
  if (!(isDotted ? ipaddr.IPv4.isValidFourPartDecimal(address) : ipaddr.IPv6.isValid(address))) return undefined;
  const bits = length === undefined ? 128 : Number(length) + (isDotted ? IPV4_PREFIX_BITS : 0);
  if (bits > 128) return undefined;
  const words = new Int32Array(ADDRESS_WORDS);
  if (isDotted) {
    setIpv4(
      words,
      0,
      address.split('.').reduce((word, byte) => (word << 8) | Number(byte), 0),
    );
  } else {
    const { parts } = ipaddr.IPv6.parse(address);
    for (let word = 0; word < ADDRESS_WORDS; word++) words[word] = (parts[2 * word] << 16) | parts[2 * word + 1];
  }
  return { words, bits };
}
