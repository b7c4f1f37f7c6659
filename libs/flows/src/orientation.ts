import { opensConversation } from '@flowsieve/inspect';
import { DESTINATION, isIpv4, type Packet, PrefixTable, SOURCE, TcpFlag } from '@flowsieve/packets';

/** Private, carrier-grade NAT and link-local ranges (RFC 6890). */
const PRIVATE_NETWORKS = [
  '10.0.0.0/8',
  '100.64.0.0/10',
  '169.254.0.0/16',
  '172.16.0.0/12',
  '192.168.0.0/16',
  'fc00::/7',
  'fe80::/10',
];
/** The operator's word beats a private range, where its own servers may be. */
const Homeliness = { none: 0, likely: 1, named: 2 } as const;
/** 224.0.1.0 and 239.255.0.0. */
const FIRST_ROUTED_GROUP = 0xe0000100;
const FIRST_LOCAL_GROUP = 0xefff0000;
const SITE_SCOPE = 5;
/** A TV channel fills its datagrams. A home's own discovery, which uses such groups too, does not. */
const LEAST_CHANNEL_BYTES = 1100;
const FIRST_USER_PORT = 1024;
const FIRST_EPHEMERAL_PORT = 32_768;

/** Decides which end of a new flow is the client, and which the home. */
export class Orientation {
  private readonly named: PrefixTable<number>;
  private readonly linkNetworks: (() => readonly string[]) | undefined;
  private likely: PrefixTable<number>;

  constructor(homeNetworks: readonly string[], linkNetworks?: () => readonly string[]) {
    this.named = new PrefixTable(homeNetworks.map((prefix) => [prefix, Homeliness.named]));
    this.linkNetworks = linkNetworks;
    this.likely = likelyHomes(linkNetworks?.() ?? []);
  }

  refresh(): void {
    if (this.linkNetworks) this.likely = likelyHomes(this.linkNetworks());
  }

  /** `SOURCE` or `DESTINATION`, unless the addresses do not tell. */
  homeEnd({ addresses, payloadLength }: Packet): number | undefined {
    if (payloadLength >= LEAST_CHANNEL_BYTES && isRoutedGroup(addresses)) return DESTINATION;
    const source = this.homeliness(addresses, SOURCE);
    const destination = this.homeliness(addresses, DESTINATION);
    return source === destination ? undefined : source > destination ? SOURCE : DESTINATION;
  }

  isFromClient(packet: Packet, homeEnd: number | undefined): boolean {
    const { tcpFlags, sourcePort, destinationPort, addresses } = packet;
    if (tcpFlags & TcpFlag.syn) return (tcpFlags & TcpFlag.ack) === 0;
    if (isMulticast(addresses)) return true;
    const toSystemPort = destinationPort < FIRST_USER_PORT;
    if (toSystemPort !== sourcePort < FIRST_USER_PORT) return toSystemPort;
    if (opensConversation(packet)) return true;
    if (homeEnd !== undefined) return homeEnd === SOURCE;
    return sourcePort >= FIRST_EPHEMERAL_PORT || destinationPort < FIRST_EPHEMERAL_PORT;
  }

  private homeliness(addresses: Int32Array, at: number): number {
    return this.named.find(addresses, at) ?? this.likely.find(addresses, at) ?? Homeliness.none;
  }
}

function likelyHomes(linkNetworks: readonly string[]): PrefixTable<number> {
  return new PrefixTable([...PRIVATE_NETWORKS, ...linkNetworks].map((prefix) => [prefix, Homeliness.likely]));
}

/** Whether the destination is a group or the broadcast address, which never is a client. */
function isMulticast(addresses: Int32Array): boolean {
  return isIpv4(addresses, DESTINATION)
    ? addresses[DESTINATION + 3] >>> 24 >= 224
    : addresses[DESTINATION] >>> 24 === 0xff;
}

/** Whether the destination is a group that reaches past one home, as a TV channel's does (RFC 2365 and RFC 4291). */
function isRoutedGroup(addresses: Int32Array): boolean {
  if (isIpv4(addresses, DESTINATION)) {
    const group = addresses[DESTINATION + 3] >>> 0;
    return group >= FIRST_ROUTED_GROUP && group < FIRST_LOCAL_GROUP;
  }
  return addresses[DESTINATION] >>> 24 === 0xff && ((addresses[DESTINATION] >>> 16) & 0xf) > SITE_SCOPE;
}
