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

  /** Whether this is a later fragment whose first has not come. */
  isEarly(packet: Packet, now: number): boolean {
    return packet.fragment === Fragment.later && this.findFirst(packet, now) === NOT_FOUND;
  }

  /** Gives a later fragment the addresses and ports of its first, and returns the subscriber that it belongs to. */
  join(packet: Packet, subscriber: number, now: number): number {
    const { datagrams, firsts } = this;
    if (packet.fragment === Fragment.first) {
      datagrams.key.set(packet.datagram);
      const at = datagrams.findOrAdd() * WORDS;
      firsts.set(packet.addresses, at);
      firsts[at + SOURCE_PORT] = packet.sourcePort;
      firsts[at + DESTINATION_PORT] = packet.destinationPort;
      firsts[at + PROTOCOL] = packet.protocol;
      firsts[at + SUBSCRIBER] = subscriber;
      firsts[at + EXPIRES_AT] = now + REASSEMBLY_SECONDS;
      return subscriber;
    }
    const at = this.findFirst(packet, now);
    if (at === NOT_FOUND) return subscriber;
    for (let word = 0; word < 2 * ADDRESS_WORDS; word++) packet.addresses[word] = firsts[at + word];
    packet.sourcePort = firsts[at + SOURCE_PORT];
    packet.destinationPort = firsts[at + DESTINATION_PORT];
    packet.protocol = firsts[at + PROTOCOL];
    return firsts[at + SUBSCRIBER];
  }

  clear(): void {
    this.datagrams.clear();
  }

  /** Where it starts in `firsts`. */
  private findFirst({ datagram }: Packet, now: number): number {
    this.datagrams.key.set(datagram);
    const slot = this.datagrams.find();
    return slot === NOT_FOUND || now > this.firsts[slot * WORDS + EXPIRES_AT] ? NOT_FOUND : slot * WORDS;
  }
}
