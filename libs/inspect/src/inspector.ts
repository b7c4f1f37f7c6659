import type { NameSource, Protocol } from '@flowsieve/catalog';
import { IpProtocol, type Packet } from '@flowsieve/packets';
import { NameFinder } from './name-finder.ts';
import { INCOMPLETE } from './name-search.ts';
import { recogniseIpProtocol, recognisePacket } from './signatures.ts';
import { StreamSignatures } from './stream-signatures.ts';

/** Enough for a mail session to reach STARTTLS. */
const TCP_PACKETS = 12;
/** Enough for one stream of a video call to show itself among the others. */
const UDP_PACKETS = 32;
/** While a hello is unfinished. */
const MAX_PACKETS = 250;

/** Reads the first data packets of each flow for a server name and a protocol signature. */
export class Inspector {
  private readonly names = new NameFinder();
  private readonly readsNames: boolean;
  private readonly streams: StreamSignatures;
  private readonly packetsSeen: Uint8Array;
  private readonly isHttpHost: Uint8Array;
  private readonly serverNames: (string | undefined)[] = [];
  private readonly protocols: (Protocol | undefined)[] = [];

  constructor(capacity: number, readsNames: boolean) {
    this.readsNames = readsNames;
    this.streams = new StreamSignatures(capacity);
    this.packetsSeen = new Uint8Array(capacity);
    this.isHttpHost = new Uint8Array(capacity);
  }

  open(flow: number, ipProtocol: number): void {
    this.names.open(flow);
    this.packetsSeen[flow] = 0;
    this.serverNames[flow] = undefined;
    this.protocols[flow] = recogniseIpProtocol(ipProtocol);
    if (ipProtocol === IpProtocol.udp) this.streams.reset(flow);
  }

  close(flow: number): void {
    this.names.forget(flow);
  }

  /**
   * Takes a packet with payload, and returns whether later ones are worth a look.
   * `inOrder` says that no earlier TCP segment can be missing.
   */
  add(flow: number, packet: Packet, fromClient: boolean, inOrder: boolean): boolean {
    const isUdp = packet.protocol === IpProtocol.udp;
    const seen = ++this.packetsSeen[flow];
    let protocol = this.protocols[flow];
    // DTLS only carries other things, so a later STUN or RTP packet says more.
    if (protocol === undefined || protocol === 'dtls') {
      protocol = this.protocols[flow] =
        recognisePacket(packet, fromClient ? packet.destinationPort : packet.sourcePort) ??
        (isUdp ? this.streams.add(flow, fromClient ? 0 : 1, packet) : undefined) ??
        protocol;
    }
    if (isUdp && protocol !== undefined && protocol !== 'quic' && protocol !== 'dtls') return false;
    if (fromClient && this.searchForName(flow, packet, inOrder)) return false;
    return seen < (isUdp ? UDP_PACKETS : TCP_PACKETS) || (seen < MAX_PACKETS && this.names.isWaiting(flow));
  }

  protocol(flow: number): Protocol | undefined {
    return this.protocols[flow];
  }

  name(flow: number): string | undefined {
    return this.serverNames[flow];
  }

  nameSource(flow: number): NameSource {
    return this.isHttpHost[flow] ? 'http-host' : 'server-name';
  }

  /** Returns whether the search is over, with or without a name. */
  private searchForName(flow: number, packet: Packet, inOrder: boolean): boolean {
    if (!this.readsNames || packet.payloadStart >= packet.capturedEnd) return false;
    const result = this.names.add(flow, packet, inOrder);
    if (typeof result === 'string') {
      this.serverNames[flow] = result;
      this.isHttpHost[flow] = this.names.source === 'http-host' ? 1 : 0;
    }
    return result !== INCOMPLETE;
  }
}
