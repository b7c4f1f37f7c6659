import { type Address, MICROSECONDS_PER_SECOND, writeAddress } from '@flowsieve/packets';

const ZERO = 0x30;
const COLON = 0x3a;
const DOT = 0x2e;
const UTC = 0x5a;
const SECONDS_PER_DAY = 86_400;
const BILLION = 1e9;

/**
 * Writes cells straight into bytes. Making a string of each and joining them took a tenth of the whole run.
 * The caller reserves room first.
 */
export class TextBuffer {
  private bytes = Buffer.alloc(0);
  private length = 0;
  private day = NaN;
  private date = '';

  reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.bytes = Buffer.concat([this.bytes], 2 * (this.length + count));
  }

  /** What was written. It is overwritten by what is written next. */
  take(): Buffer {
    const { length } = this;
    this.length = 0;
    return this.bytes.subarray(0, length);
  }

  byte(value: number): void {
    this.bytes[this.length++] = value;
  }

  latin1(text: string): void {
    const { bytes, length } = this;
    for (let index = 0; index < text.length; index++) bytes[length + index] = text.charCodeAt(index);
    this.length = length + text.length;
  }

  /** Not negative. */
  integer(value: number): void {
    const billions = Math.floor(value / BILLION);
    const rest = (value - billions * BILLION) | 0;
    if (billions > 0) this.latin1(String(billions));
    let width = billions > 0 ? 9 : 1;
    for (let bound = 10; bound <= rest && width < 9; bound *= 10) width++;
    this.digits(rest, width);
  }

  address(address: Address): void {
    this.length = writeAddress(address, this.bytes, this.length);
  }

  /** ISO 8601 in UTC, with microseconds. */
  time(microseconds: number): void {
    const seconds = Math.floor(microseconds / MICROSECONDS_PER_SECOND);
    const day = Math.floor(seconds / SECONDS_PER_DAY);
    if (day !== this.day) this.setDay(day);
    const second = (seconds - day * SECONDS_PER_DAY) | 0;
    this.latin1(this.date);
    this.digits((second / 3600) | 0, 2);
    this.byte(COLON);
    this.digits(((second / 60) | 0) % 60, 2);
    this.byte(COLON);
    this.digits(second % 60, 2);
    this.byte(DOT);
    this.digits((microseconds - seconds * MICROSECONDS_PER_SECOND) | 0, 6);
    this.byte(UTC);
  }

  private setDay(day: number): void {
    this.day = day;
    this.date = new Date(day * SECONDS_PER_DAY * 1000).toISOString().slice(0, 'YYYY-MM-DDT'.length);
  }

  private digits(value: number, width: number): void {
    const { bytes, length } = this;
    for (let at = length + width - 1, rest = value; at >= length; at--, rest = (rest / 10) | 0)
      bytes[at] = ZERO + (rest % 10);
    this.length = length + width;
  }
}
