import ipaddr from 'ipaddr.js';

/** An address is four 32-bit words inside a larger array. IPv4 is mapped into IPv6 (RFC 4291, section 2.5.5.2). */
export const ADDRESS_WORDS = 4;
const IPV4_MARKER = 0xffff;
const IPV4_PREFIX_BITS = 96;
const GROUPS = 8;
const DECIMAL = Array.from({ length: 256 }, (_, byte) => String(byte));
const DOTTED = DECIMAL.map((text) => `${text}.`);
const HEX = DECIMAL.map((_, byte) => byte.toString(16));
const PADDED_HEX = HEX.map((text) => text.padStart(2, '0'));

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

export function isIpv4(words: Int32Array, at: number): boolean {
  return words[at] === 0 && words[at + 1] === 0 && words[at + 2] === IPV4_MARKER;
}

export function copyAddress(from: Int32Array, fromAt: number, to: Int32Array, toAt: number): void {
  to[toAt] = from[fromAt];
  to[toAt + 1] = from[fromAt + 1];
  to[toAt + 2] = from[fromAt + 2];
  to[toAt + 3] = from[fromAt + 3];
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

/** Dotted IPv4, or IPv6 as in RFC 5952. Runs twice a flow, where ipaddr.js takes ten times as long. */
export function formatAddress(words: Int32Array, at: number): string {
  if (isIpv4(words, at)) {
    const word = words[at + 3];
    return DOTTED[word >>> 24] + DOTTED[(word >>> 16) & 0xff] + DOTTED[(word >>> 8) & 0xff] + DECIMAL[word & 0xff];
  }
  let gapStart = -1;
  let gapLength = 1;
  for (let index = 0, zeros = 0; index < GROUPS; index++) {
    zeros = groupOf(words, at, index) === 0 ? zeros + 1 : 0;
    if (zeros > gapLength) {
      gapLength = zeros;
      gapStart = index + 1 - zeros;
    }
  }
  let text = gapStart === 0 ? ':' : '';
  for (let index = 0; index < GROUPS; index += index === gapStart ? gapLength : 1) {
    const group = groupOf(words, at, index);
    if (index !== gapStart) text += group > 0xff ? HEX[group >> 8] + PADDED_HEX[group & 0xff] : HEX[group];
    if (index < GROUPS - 1) text += ':';
  }
  return text;
}

function groupOf(words: Int32Array, at: number, index: number): number {
  return (words[at + (index >> 1)] >>> (16 - 16 * (index & 1))) & 0xffff;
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
  const parsed = isDotted ? ipaddr.IPv4.parse(address).toIPv4MappedAddress() : ipaddr.IPv6.parse(address);
  const words = new Int32Array(ADDRESS_WORDS);
  for (let word = 0; word < ADDRESS_WORDS; word++) {
    words[word] = (parsed.parts[2 * word] << 16) | parsed.parts[2 * word + 1];
  }
  return { words, bits };
}
