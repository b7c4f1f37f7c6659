import { ADDRESS_WORDS, DATAGRAM_WORDS, Fragment, type Packet } from '@flowsieve/packets';
import { KeyTable } from './key-table.ts';
import { NOT_FOUND } from './slot-table.ts';

const MAX_DATAGRAMS = 1 << 14;
/** RFC 8200, section 4.5. */
const REASSEMBLY_SECONDS = 60;

// What is kept of a first fragment: both addresses, then these.
const SOURCE_PORT = 2 * ADDRESS_WORDS;
const DESTINATION_PORT = SOURCE_PORT + 1;
const PROTOCOL = SOURCE_PORT + 2;
const SUBSCRIBER = SOURCE_PORT + 3;
const EXPIRES_AT = SOURCE_PORT + 4;
const WORDS = SOURCE_PORT + 5;

/** Lets later fragments, which carry no ports, join the flow of their first. */
export class Fragments {
  private readonly datagrams = new KeyTable(DATAGRAM_WORDS, MAX_DATAGRAMS);
  private readonly firsts = new Int32Array(WORDS * MAX_DATAGRAMS);

  /** Gives a later fragment the addresses and ports of its first, and returns the subscriber that it belongs to. */
  join(packet: Packet, subscriber: number, now: number): number {
    const { datagrams, firsts } = this;
    datagrams.key.set(packet.datagram);
    if (packet.fragment === Fragment.first) {
      const at = datagrams.findOrAdd() * WORDS;
      firsts.set(packet.addresses, at);
      firsts[at + SOURCE_PORT] = packet.sourcePort;
      firsts[at + DESTINATION_PORT] = packet.destinationPort;
      firsts[at + PROTOCOL] = packet.protocol;
      firsts[at + SUBSCRIBER] = subscriber;
      firsts[at + EXPIRES_AT] = now + REASSEMBLY_SECONDS;
      return subscriber;
    }
    const slot = datagrams.find();
    const at = slot * WORDS;
    if (slot === NOT_FOUND || now > firsts[at + EXPIRES_AT]) return subscriber;
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++) packet.addresses[word] = firsts[at + word];
    packet.sourcePort = firsts[at + SOURCE_PORT];
    packet.destinationPort = firsts[at + DESTINATION_PORT];
    packet.protocol = firsts[at + PROTOCOL];
    return firsts[at + SUBSCRIBER];
  }

  clear(): void {
    this.datagrams.clear();
  }
}
