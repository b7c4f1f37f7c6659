import { type Packet, QuicVersionNumber, Stun } from '@flowsieve/packets';
import { ABSENT, type KeyedRows } from './keyed-rows.ts';
import { type Lanes, Word } from './lanes.ts';
import type { Sums } from './sums.ts';

// RFC 8489, section 5.
const STUN_RESPONSE = 0x0100;
const STUN_CLASS = 0xc110;
/** The time of a request that was sent twice, whose answer could be to either. It is stale, since many get none. */
const AMBIGUOUS = Number.MIN_VALUE;

// RFC 9000, sections 14.1 and 17.2, and RFC 9369.
const QUIC_LONG_HEADER = 0xc0;
const QUIC_DESTINATION_LENGTH = 5;
const QUIC_MIN_INITIAL_BYTES = 1200;
/** A ClientHello may fill several datagrams. One that follows later than this is a retransmission. */
const QUIC_FLIGHT_MICROSECONDS = 5000;
const Handshake = { unseen: 0, clientSent: 1, clientRepeated: 2, serverSent: 3, over: 4 } as const;

/** The round trips that UDP shows in clear: STUN's requests, and QUIC's handshake. */
export class UdpRoundTrips {
  private readonly lanes: Lanes;
  private readonly sums: Sums;
  private readonly unanswered: KeyedRows;

  constructor(lanes: Lanes, sums: Sums, unanswered: KeyedRows) {
    this.lanes = lanes;
    this.sums = sums;
    this.unanswered = unanswered;
  }

  add(lane: number, packet: Packet): void {
    const { view, payloadStart: at } = packet;
    if (packet.capturedEnd - at < Stun.headerBytes) return;
    if (view.getUint8(at) >= QUIC_LONG_HEADER) {
      const version = view.getUint32(at + 1);
      if (version === QuicVersionNumber.v1 || version === QuicVersionNumber.v2) this.addQuic(lane, packet);
    } else if (view.getUint32(at + Stun.cookieAt) === Stun.cookie) {
      this.addStun(lane, packet);
    }
  }

  private addStun(lane: number, { view, payloadStart: at, time }: Packet): void {
    const { unanswered } = this;
    const type = view.getUint16(at);
    const isRequest = (type & STUN_CLASS) === 0;
    if (!isRequest && !(type & STUN_RESPONSE)) return;
    const asking = isRequest ? lane : lane ^ 1;
    const identity = this.lanes.identity(asking);
    const transaction = view.getInt32(at + 8) ^ view.getInt32(at + 12) ^ view.getInt32(at + 16);
    const row = unanswered.find(identity, transaction);
    if (row === ABSENT) {
      if (isRequest) unanswered.add(identity, transaction, time);
    } else if (isRequest) {
      unanswered.setTime(row, AMBIGUOUS);
    } else {
      if (unanswered.time(row) !== AMBIGUOUS) this.sums.addRoundTrip(asking, time - unanswered.time(row), true);
      unanswered.remove(row);
    }
  }

  private addQuic(lane: number, packet: Packet): void {
    const { lanes } = this;
    const own = lanes.get(lane, Word.flags);
    const other = lanes.get(lane ^ 1, Word.flags);
    const now = packet.time | 0;
    const destination = packet.view.getInt32(packet.payloadStart + QUIC_DESTINATION_LENGTH);
    const sinceOther = (now - lanes.get(lane ^ 1, Word.quicSentAt)) | 0;
    if (own === Handshake.unseen) {
      const isClient = other === Handshake.unseen;
      if (isClient && packet.payloadLength < QUIC_MIN_INITIAL_BYTES) return;
      if (other === Handshake.clientSent) this.sums.addRoundTrip(lane ^ 1, sinceOther, true);
      lanes.set(lane, Word.flags, isClient ? Handshake.clientSent : Handshake.serverSent);
      lanes.set(lane, Word.quicSentAt, now);
      lanes.set(lane, Word.quicConnectionId, destination);
    } else if (other === Handshake.unseen) {
      const isRepeat = ((now - lanes.get(lane, Word.quicSentAt)) | 0) > QUIC_FLIGHT_MICROSECONDS;
      if (isRepeat) lanes.set(lane, Word.flags, Handshake.clientRepeated);
    } else if (other === Handshake.serverSent && destination !== lanes.get(lane, Word.quicConnectionId)) {
      // The client has heard the server, since it now uses the server's connection id. It may first have checked
      // the certificate.
      this.sums.addRoundTrip(lane ^ 1, sinceOther, false);
      lanes.set(lane ^ 1, Word.flags, Handshake.over);
    }
  }
}
