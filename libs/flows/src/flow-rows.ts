import { reservedArray } from './reserved-array.ts';

// What every packet touches lies in one 128-byte row for each flow. With a column for each field, a packet of a flow
// that has been quiet missed the cache a dozen times. Fields that few packets touch are columns beside their code.
const ROW_BYTES = 128;
export const ROW_WORDS = 32;
const ROW_NUMBERS = 16;
/** A large block from glibc starts 16 bytes into a page. From here on, a row lies on two cache lines and not three. */
const FIRST_ROW = ROW_BYTES - 16;

// 32-bit fields, in words. Side 0 is the end that was seen first, and a "pair" has a field for each side.
export const ADDRESS_PAIR = 0;
export const PORTS = 8;
export const SUBSCRIBER_AND_PROTOCOL = 9;
/** In seconds of the capture clock. */
export const EXPIRES_AT = 10;
export const BURST_LENGTH = 11;
export const NEXT_SEQUENCE_PAIR = 12;
const PACKETS_PAIR = 14;
export const FINGERPRINTS = 24;
export const FINGERPRINT_COUNT = 8;
// 64-bit fields, in eights of bytes.
const BYTES_PAIR = 8;
const END = 10;
// 8-bit fields, in bytes.
export const TCP_FLAGS_PAIR = 88;
export const CLIENT_SIDE = 90;
export const DATA_PACKETS = 91;
export const RULE_STATE = 92;
export const IDS_VARY = 93;
export const LAST_ID_PAIR = 94;

/** The memory of the rows, under a view for each width of field. */
export class FlowRows {
  readonly words: Int32Array;
  private readonly numbers: Float64Array;
  private readonly octets: Uint8Array;

  constructor(capacity: number) {
    const { buffer } = reservedArray(Uint8Array, FIRST_ROW + capacity * ROW_BYTES);
    this.words = new Int32Array(buffer, FIRST_ROW);
    this.numbers = new Float64Array(buffer, FIRST_ROW);
    this.octets = new Uint8Array(buffer, FIRST_ROW);
  }

  clear(flow: number): void {
    for (let at = flow * ROW_NUMBERS; at < (flow + 1) * ROW_NUMBERS; at++) this.numbers[at] = 0;
  }

  word(flow: number, field: number): number {
    return this.words[flow * ROW_WORDS + field];
  }

  setWord(flow: number, field: number, value: number): void {
    this.words[flow * ROW_WORDS + field] = value;
  }

  byte(flow: number, field: number): number {
    return this.octets[flow * ROW_BYTES + field];
  }

  setByte(flow: number, field: number, value: number): void {
    this.octets[flow * ROW_BYTES + field] = value;
  }

  /** The time of the latest packet. */
  end(flow: number): number {
    return this.numbers[flow * ROW_NUMBERS + END];
  }

  setEnd(flow: number, time: number): void {
    this.numbers[flow * ROW_NUMBERS + END] = time;
  }

  packets(flow: number, side: number): number {
    return this.words[flow * ROW_WORDS + PACKETS_PAIR + side] >>> 0;
  }

  bytes(flow: number, side: number): number {
    return this.numbers[flow * ROW_NUMBERS + BYTES_PAIR + side];
  }

  clearCounts(flow: number): void {
    this.words.fill(0, flow * ROW_WORDS + PACKETS_PAIR, flow * ROW_WORDS + PACKETS_PAIR + 2);
    this.numbers.fill(0, flow * ROW_NUMBERS + BYTES_PAIR, flow * ROW_NUMBERS + BYTES_PAIR + 2);
  }

  hasCounts(flow: number): boolean {
    return this.packets(flow, 0) + this.packets(flow, 1) > 0;
  }

  count(flow: number, side: number, bytes: number): void {
    this.words[flow * ROW_WORDS + PACKETS_PAIR + side]++;
    this.numbers[flow * ROW_NUMBERS + BYTES_PAIR + side] += bytes;
  }
}
