import { MAX_DATAGRAM_BYTES } from '../datagram-sender.ts';
import type { Dialect } from './dialects.ts';

const SET_HEADER_BYTES = 4;
const MAX_PADDING_BYTES = 3;
/** Lower set ids hold templates. */
export const FIRST_TEMPLATE_ID = 256;
const NO_SET = -1;

export type OnDatagram = (bytes: Buffer, flowRecords: number) => void;

/** Packs records into sets, and sets into datagrams. */
export class MessageWriter {
  readonly bytes = Buffer.alloc(MAX_DATAGRAM_BYTES);
  readonly view = new DataView(this.bytes.buffer);
  private readonly dialect: Dialect;
  private readonly onDatagram: OnDatagram;
  private records = { templates: 0, data: 0, flows: 0 };
  private setId = NO_SET;
  private setStart = 0;
  private end: number;

  constructor(dialect: Dialect, onDatagram: OnDatagram) {
    this.dialect = dialect;
    this.onDatagram = onDatagram;
    this.end = dialect.headerBytes;
  }

  /** Adds a template, or a row of the name table. */
  add(setId: number, record: Buffer): void {
    this.bytes.set(record, this.reserve(setId, record.length));
  }

  /** Returns where to write the record, in bytes that are zero. */
  addFlow(setId: number, size: number): number {
    const at = this.reserve(setId, size);
    this.records.flows++;
    return at;
  }

  flush(): void {
    if (this.setId === NO_SET) return;
    this.closeSet();
    this.dialect.writeHeader(this.view, this.end, this.records);
    this.onDatagram(Buffer.from(this.bytes.subarray(0, this.end)), this.records.flows);
    this.bytes.fill(0);
    this.records = { templates: 0, data: 0, flows: 0 };
    this.end = this.dialect.headerBytes;
  }

  private reserve(setId: number, size: number): number {
    const needed = setId === this.setId ? size : MAX_PADDING_BYTES + SET_HEADER_BYTES + size;
    if (this.end + needed > MAX_DATAGRAM_BYTES) this.flush();
    if (setId !== this.setId) {
      if (this.setId !== NO_SET) this.closeSet();
      this.setId = setId;
      this.setStart = this.end;
      this.end += SET_HEADER_BYTES;
    }
    if (setId < FIRST_TEMPLATE_ID) this.records.templates++;
    else this.records.data++;
    this.end += size;
    return this.end - size;
  }

  private closeSet(): void {
    this.end += -this.end & MAX_PADDING_BYTES;
    this.view.setUint16(this.setStart, this.setId);
    this.view.setUint16(this.setStart + 2, this.end - this.setStart);
    this.setId = NO_SET;
  }
}
