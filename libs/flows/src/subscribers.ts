import { FlowsieveError } from '@flowsieve/errors';
import { ADDRESS_WORDS, addressAt, Circuit, formatAddress, type Packet } from '@flowsieve/packets';
import { KeyTable } from './key-table.ts';
import { NOT_FOUND } from './slot-table.ts';

/** More homes than one mirror port can carry. */
const MAX_SUBSCRIBERS = 1 << 20;
/** Traffic with no tag, session or tunnel. On a gateway, that is the one home. */
const NO_SUBSCRIBER = 0;

/** Numbers each circuit: a combination of VLAN tags, PPPoE session and tunnel. */
export class Subscribers {
  private circuits: KeyTable | undefined;
  private names: (string | null)[] = [null];

  identify(packet: Packet): number {
    if (!packet.onCircuit) return NO_SUBSCRIBER;
    const circuits = (this.circuits ??= new KeyTable(Circuit.words, MAX_SUBSCRIBERS));
    for (let word = 0; word < Circuit.words; word++) circuits.key[word] = packet.circuit[word];
    const slot = circuits.find();
    if (slot !== NOT_FOUND) return slot + 1;
    if (this.names.length > MAX_SUBSCRIBERS) {
      throw new FlowsieveError('limit', `more than ${MAX_SUBSCRIBERS} VLANs, PPPoE sessions and tunnels`);
    }
    this.names.push(describe(packet.circuit));
    return circuits.findOrAdd() + 1;
  }

  name(subscriber: number): string | null {
    return this.names[subscriber];
  }

  clear(): void {
    this.circuits?.clear();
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
