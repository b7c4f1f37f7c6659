import { ADDRESS_WORDS } from '../address.ts';
import type { Frame } from '../capture/frame.ts';
import { readIpv4, readIpv6 } from './ip.ts';
import { Cursor, enterLink, EtherType, readLinkHeader } from './link-layer.ts';
import { Circuit, Fragment, type Packet } from './packet.ts';
import { readTransport } from './transport.ts';
import { enterTunnel, NOT_A_TUNNEL, noteTunnel, tunnelHasChecksum } from './tunnels.ts';

/** Tags, labels and the like before one IP header. Real stacks stay under half of this. */
const MAX_LINK_HEADERS = 16;
/** Deeper tunnels are counted as flows of their own. */
const MAX_TUNNEL_DEPTH = 4;

/** Finds the innermost IP packet of each frame, without allocating. */
export class PacketDecoder {
  private readonly cursor = new Cursor();
  private readonly tunnelEnds = new Int32Array(2 * ADDRESS_WORDS);

  /** Fills `packet`, or returns false if the frame holds no IP. */
  decode(frame: Frame, packet: Packet): boolean {
    const { cursor } = this;
    packet.bytes = frame.bytes;
    packet.time = frame.time;
    packet.view = cursor.view = frame.view;
    cursor.at = frame.start;
    cursor.end = frame.end;
    cursor.wireEnd = frame.start + frame.wireLength;
    packet.fragment = Fragment.none;
    if (packet.onCircuit) {
      packet.circuit.fill(0);
      packet.onCircuit = packet.inChecksummedTunnel = false;
    }
    enterLink(cursor, frame.linkType);
    if (!this.readIp(packet)) return false;
    for (let depth = 0; depth < MAX_TUNNEL_DEPTH; depth++) {
      const { circuit, onCircuit } = packet;
      const vlans = circuit[Circuit.vlans];
      const id = enterTunnel(cursor, packet);
      if (id === NOT_A_TUNNEL) break;
      this.tunnelEnds.set(packet.addresses);
      const isChecksummed = tunnelHasChecksum(packet);
      const session = circuit[Circuit.pppoeSession];
      // A tunnel that carries no IP stays the packet itself, so that its bytes are counted, and not by the tags in it.
      if (!this.readIp(packet)) {
        circuit[Circuit.vlans] = vlans;
        circuit[Circuit.pppoeSession] = session;
        packet.onCircuit = onCircuit;
        break;
      }
      noteTunnel(packet, id, this.tunnelEnds);
      packet.inChecksummedTunnel ||= isChecksummed;
    }
    return true;
  }

  private readIp(packet: Packet): boolean {
    const { cursor } = this;
    for (let count = 0; count < MAX_LINK_HEADERS && cursor.at < cursor.end; count++) {
      const { type } = cursor;
      if (type === EtherType.ipv4 || type === EtherType.ipv6) {
        const isValid = type === EtherType.ipv4 ? readIpv4(cursor, packet) : readIpv6(cursor, packet);
        if (isValid) readTransport(cursor, packet);
        return isValid;
      }
      if (type === EtherType.none) break;
      readLinkHeader(cursor, packet);
    }
    return false;
  }
}
