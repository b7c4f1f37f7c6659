import type { Socket } from 'node:net';
import { FlowsieveError } from '@flowsieve/errors';
import {
  describeError,
  HEADER_BYTES,
  HELLO,
  listTableRequest,
  malformed,
  message,
  MessageType,
  PRIORITY,
  readTableReply,
  type TableEntry,
  VERSION,
} from './openflow.ts';
import { Forwarding } from './rules.ts';

/** "flsv". The upper half of every rule's cookie. */
export const COOKIE = 0x666c7376_00000000n;
export const COOKIE_MASK = 0xffffffff_00000000n;

export interface SessionEvents {
  /** After each look at the table. Undefined if a marking rule there could change how packets are forwarded. */
  onForwarding(forwarding: Forwarding | undefined): void;
  onRefusal(reason: string): void;
}

/** The protocol on one connection to a switch. Whatever ends it shows as an error of the socket. */
export class SwitchSession {
  readonly socket: Socket;
  private readonly table: number;
  private readonly events: SessionEvents;
  private unread: Buffer = Buffer.alloc(0);
  private isGreeted = false;
  private hasSpoken = false;
  private isListing = false;
  /** The operator's entries that a marking rule could take packets from. Two are already too many. */
  private shadowed: TableEntry[] = [];

  constructor(socket: Socket, table: number, events: SessionEvents) {
    this.socket = socket;
    this.table = table;
    this.events = events;
    socket.setNoDelay(true).write(HELLO);
    socket.on('data', (chunk: Buffer) => {
      try {
        this.read(chunk);
      } catch (error) {
        if (!(error instanceof FlowsieveError)) throw error;
        socket.destroy(error);
      }
    });
  }

  /** Looks at the table again, and gives up on a switch that has been silent since the last call. */
  check(): void {
    if (this.hasSpoken) this.listTable();
    else this.socket.destroy(new FlowsieveError('unavailable', 'it does not answer'));
    this.hasSpoken = false;
  }

  private listTable(): void {
    if (this.isListing || !this.isGreeted) return;
    this.isListing = true;
    this.socket.write(listTableRequest(this.table));
  }

  private read(chunk: Buffer): void {
    this.hasSpoken = true;
    this.unread = Buffer.concat([this.unread, chunk]);
    while (this.unread.length >= HEADER_BYTES) {
      const length = this.unread.readUInt16BE(2);
      if (length < HEADER_BYTES || (!this.isGreeted && this.unread[1] !== MessageType.hello)) throw malformed();
      if (length > this.unread.length) return;
      this.handle(this.unread.subarray(0, length));
      this.unread = this.unread.subarray(length);
    }
  }

  private handle(received: Buffer): void {
    switch (received[1]) {
      case MessageType.hello:
        if (received[0] < VERSION) throw new FlowsieveError('unavailable', 'it does not speak OpenFlow 1.3');
        this.isGreeted = true;
        this.listTable();
        break;
      case MessageType.echoRequest:
        // A peer that asks without reading must not fill our memory.
        if (this.socket.writableNeedDrain) break;
        this.socket.write(message(MessageType.echoReply, received.subarray(HEADER_BYTES), received.readUInt32BE(4)));
        break;
      case MessageType.error:
        this.events.onRefusal(describeError(received));
        break;
      case MessageType.multipartReply:
        this.readEntries(received);
    }
  }

  private readEntries(reply: Buffer): void {
    const { entries, isLast } = readTableReply(reply);
    const shadowed = entries.filter(
      ({ priority, cookie }) => priority <= PRIORITY && (cookie & COOKIE_MASK) !== COOKIE,
    );
    this.shadowed = [...this.shadowed, ...shadowed].slice(0, 2);
    if (!isLast) return;
    const [miss] = this.shadowed;
    const isSafe = this.shadowed.length === 1 && miss.matchesAll && miss.priority < PRIORITY;
    this.shadowed = [];
    this.isListing = false;
    this.events.onForwarding(isSafe ? new Forwarding(miss.instructions) : undefined);
  }
}
