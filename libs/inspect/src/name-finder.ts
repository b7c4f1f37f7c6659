import type { NameSource } from '@flowsieve/catalog';
import { IpProtocol, type Packet, payloadSequence } from '@flowsieve/packets';
import { findGoogleQuicName } from './google-quic.ts';
import { findHttpHost, startsHttpRequest } from './http.ts';
import { INCOMPLETE, type NameSearch } from './name-search.ts';
import { initialVersion, QuicHello } from './quic.ts';
import { Reassembly } from './reassembly.ts';
import { findNameInRecords, startsClientHello, startsLaterRecord } from './tls.ts';

/** For all unfinished hellos together. Past it, some are given up. */
const MAX_PENDING_BYTES = 16 << 20;
/** Charged for each unfinished hello, for its objects and keys. */
const HELLO_OVERHEAD_BYTES = 1024;

/** Collects a ClientHello or a request head from TCP segments. */
class TcpHello {
  readonly reassembly = new Reassembly();
  source: NameSource | undefined;
  private readonly firstSequence: number;
  private start = 0;

  constructor(firstSequence: number) {
    this.firstSequence = firstSequence;
  }

  /** `opens` says what kind of message this segment starts, if any. */
  add(sequence: number, segment: Buffer, opens: NameSource | undefined): NameSearch {
    const offset = (sequence - this.firstSequence) | 0;
    this.reassembly.add(offset, segment);
    if (opens && (!this.source || offset < this.start)) {
      this.source = opens;
      this.start = offset;
    }
    if (!this.source) return INCOMPLETE;
    const message = this.reassembly.contiguousFrom(this.start);
    return search(this.source, message, 0, message.length);
  }
}

function search(source: NameSource, bytes: Buffer, start: number, end: number): NameSearch {
  return source === 'server-name' ? findNameInRecords(bytes, start, end) : findHttpHost(bytes, start, end);
}

function messageKind(bytes: Buffer, start: number, end: number): NameSource | undefined {
  if (startsClientHello(bytes, start, end)) return 'server-name';
  return startsHttpRequest(bytes, start, end) ? 'http-host' : undefined;
}

/** Whether only a client would send this packet first. */
export function opensConversation({ bytes, protocol, payloadStart, capturedEnd }: Packet): boolean {
  if (payloadStart >= capturedEnd) return false;
  if (protocol === IpProtocol.udp) return initialVersion(bytes, payloadStart, capturedEnd) !== undefined;
  return protocol === IpProtocol.tcp && messageKind(bytes, payloadStart, capturedEnd) !== undefined;
}

/** Finds the server name in what clients send first. Only a hello that spans packets costs memory. */
export class NameFinder {
  /** Where the name that `add` last returned came from. */
  source: NameSource = 'server-name';
  /** By flow. */
  private readonly pending: (TcpHello | QuicHello | undefined)[] = [];
  private abandonHand = 0;
  private pendingBytes = 0;

  /** Keeps the array free of holes, which would make V8 turn it into a dictionary. */
  open(flow: number): void {
    this.pending[flow] = undefined;
  }

  /** Takes a client's packet with captured payload. `inOrder` says that no earlier TCP segment can be missing. */
  add(flow: number, packet: Packet, inOrder: boolean): NameSearch {
    const { bytes, payloadStart: start, capturedEnd: end } = packet;
    const held = this.pending[flow];
    if (packet.protocol === IpProtocol.udp) {
      this.source = 'server-name';
      if (!initialVersion(bytes, start, end)) return findGoogleQuicName(bytes, start, end);
      const hello = held instanceof QuicHello ? held : new QuicHello();
      this.forget(flow);
      return this.holdIfIncomplete(flow, hello, hello.add(bytes.subarray(start, end)));
    }

    const opens = messageKind(bytes, start, end);
    if (opens) {
      this.source = opens;
      const result = search(opens, bytes, start, end);
      if (result !== INCOMPLETE) return result;
    } else if (!held && (inOrder || startsLaterRecord(bytes, start, end))) {
      return INCOMPLETE;
    }
    const sequence = payloadSequence(packet);
    const hello = held instanceof TcpHello ? held : new TcpHello(sequence);
    this.forget(flow);
    const result = hello.add(sequence, bytes.subarray(start, end), opens);
    this.source = hello.source ?? this.source;
    return this.holdIfIncomplete(flow, hello, result);
  }

  /** Whether part of a hello has been seen, so that more packets are worth a look. */
  isWaiting(flow: number): boolean {
    const held = this.pending[flow];
    return held instanceof TcpHello ? held.source !== undefined : held !== undefined;
  }

  forget(flow: number): void {
    const held = this.pending[flow];
    if (!held) return;
    this.pendingBytes -= held.reassembly.size + HELLO_OVERHEAD_BYTES;
    this.pending[flow] = undefined;
  }

  private holdIfIncomplete(flow: number, hello: TcpHello | QuicHello, result: NameSearch): NameSearch {
    if (result !== INCOMPLETE) return result;
    this.pending[flow] = hello;
    this.pendingBytes += hello.reassembly.size + HELLO_OVERHEAD_BYTES;
    while (this.pendingBytes > MAX_PENDING_BYTES) this.abandonNext();
    return result;
  }

  private abandonNext(): void {
    this.abandonHand = (this.abandonHand + 1) % this.pending.length;
    this.forget(this.abandonHand);
  }
}
