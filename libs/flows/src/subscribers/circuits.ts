import { ADDRESS_WORDS, addressAt, Circuit, formatAddress, type Packet } from '@flowsieve/packets';
import { KeyTable } from '../key-table.ts';

/** More homes than one mirror port can carry. Past it, the oldest number with no flow is used again. */
export const MAX_CIRCUITS = 1 << 20;
/** Traffic with no tag, session or tunnel. On a gateway, that is the one home. */
const PLAIN = 0;

/** Tells the flow table's key, and a flow's report, whose a packet is. */
export interface Subscribers {
  /** The same number for both directions, below 2 ** 24. */
  identify(packet: Packet): number;
  name(subscriber: number): string | null;
  /** False for traffic that is another probe's to report. */
  isOurs(subscriber: number): boolean;
  /** `SOURCE` or `DESTINATION`, if the subscriber was told by that address. */
  homeEnd(packet: Packet): number | undefined;
  /** Counts a flow in or out. A number that has flows is not given to another. */
  hold(subscriber: number, change: 1 | -1): void;
  clear(): void;
}

/** Takes each circuit for a subscriber: a combination of VLAN tags, PPPoE session and tunnel. */
export class Circuits implements Subscribers {
  private table: KeyTable | undefined;
  private names: (string | null)[] = [null];

  identify(packet: Packet): number {
    if (!packet.onCircuit) return PLAIN;
    const table = (this.table ??= new KeyTable(Circuit.words, MAX_CIRCUITS));
    for (let word = 0; word < Circuit.words; word++) table.key[word] = packet.circuit[word];
    const circuit = table.findOrAdd() + 1;
    if (table.wasAdded) this.names[circuit] = describe(packet.circuit);
    return circuit;
  }

  name(circuit: number): string | null {
    return this.names[circuit];
  }

  isOurs(): boolean {
    return true;
  }

  homeEnd(): undefined {
    return undefined;
  }

  hold(circuit: number, change: 1 | -1): void {
    if (circuit !== PLAIN) this.table?.hold(circuit - 1, change);
  }

  clear(): void {
    this.table?.clear();
    this.names = [null];
  }
}

function describe(circuit: Int32Array): string {
  const vlans = circuit[Circuit.vlans];
  const parts: string[] = [];
  if (circuit.subarray(Circuit.tunnelEnds).some((word) => word !== 0)) {
    const ends = [0, ADDRESS_WORDS].map((at) => formatAddress(addressAt(circuit, Circuit.tunnelEnds + at)));
    const id = circuit[Circuit.tunnelId] >>> 0;
    parts.push(`tunnel:${ends.join('-')}${id === 0 ? '' : `#${id}`}`);
  }
  if (vlans !== 0)
    parts.push(`vlan:${[vlans >>> 24, (vlans >>> 12) & 0xfff, vlans & 0xfff].filter(Boolean).join('.')}`);
  if (circuit[Circuit.pppoeSession] !== 0 || parts.length === 0) parts.push(`pppoe:${circuit[Circuit.pppoeSession]}`);
  return parts.join('/');
}
