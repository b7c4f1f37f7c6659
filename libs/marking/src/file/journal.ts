import { appendFileSync, readSync } from 'node:fs';

const BLOCK_ENTRIES = 1 << 16;

/** Numbers that are written in order and then read in order, through a file, so that their count costs no memory. */
export class Journal {
  private readonly fd: number;
  private readonly block = new Int32Array(BLOCK_ENTRIES);
  private index = 0;
  private readPosition = 0;

  constructor(fd: number) {
    this.fd = fd;
  }

  write(entry: number): void {
    this.block[this.index++] = entry;
    if (this.index === BLOCK_ENTRIES) this.flush();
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
    appendFileSync(this.fd, Buffer.from(this.block.buffer, 0, this.index * Int32Array.BYTES_PER_ELEMENT));
    this.index = 0;
  }
}
