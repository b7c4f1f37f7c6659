import { readSync, writeFileSync, writeSync } from 'node:fs';

const BLOCK_ENTRIES = 1 << 16;
const ENTRY_BYTES = Int32Array.BYTES_PER_ELEMENT;

/** Numbers that are written in order and then read in order, through a file, so that their count costs no memory. */
export class Journal {
  private readonly fd: number;
  private readonly block = new Int32Array(BLOCK_ENTRIES);
  private index = 0;
  private flushed = 0;
  private readPosition = 0;

  constructor(fd: number) {
    this.fd = fd;
  }

  /** How many entries have been written. */
  get length(): number {
    return this.flushed + this.index;
  }

  write(entry: number): void {
    this.block[this.index++] = entry;
    if (this.index === BLOCK_ENTRIES) this.flush();
  }

  replace(place: number, entry: number): void {
    if (place >= this.flushed) this.block[place - this.flushed] = entry;
    else writeSync(this.fd, Int32Array.of(entry), 0, ENTRY_BYTES, place * ENTRY_BYTES);
  }

  /** Ends the writing. */
  rewind(): void {
    this.flush();
    this.index = BLOCK_ENTRIES;
  }

  read(): number {
    if (this.index === BLOCK_ENTRIES) {
      this.readPosition += readSync(this.fd, this.block, 0, this.block.byteLength, this.readPosition);
      this.index = 0;
    }
    return this.block[this.index++];
  }

  private flush(): void {
    writeFileSync(this.fd, this.block.subarray(0, this.index));
    this.flushed += this.index;
    this.index = 0;
  }
}
