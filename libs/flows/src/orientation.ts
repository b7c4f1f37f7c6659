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
const FIRST_USER_PORT = 1024;
const FIRST_EPHEMERAL_PORT = 32_768;

/** Decides which end of a new flow is the client, and which the home. */
export class Orientation {
  private readonly named: readonly string[];
  private readonly linkNetworks: (() => readonly string[]) | undefined;
  private home: PrefixTable<number>;

  constructor(homeNetworks: readonly string[], linkNetworks?: () => readonly string[]) {
    this.named = homeNetworks;
    this.linkNetworks = linkNetworks;
    this.home = this.tabulate();
  }

  refresh(): void {
    if (this.linkNetworks) this.home = this.tabulate();
  }

  /** `SOURCE` or `DESTINATION`, unless the addresses do not tell. */
  homeEnd({ addresses }: Packet): number | undefined {
    const source = this.home.find(addresses, SOURCE) ?? Homeliness.none;
    if (source !== Homeliness.named && isRoutedGroup(addresses)) return DESTINATION;
    const destination = this.home.find(addresses, DESTINATION) ?? Homeliness.none;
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

  private tabulate(): PrefixTable<number> {
    const likely = [...PRIVATE_NETWORKS, ...(this.linkNetworks?.() ?? [])];
    return new PrefixTable([
      ...this.named.map((prefix) => [prefix, Homeliness.named] as const),
      ...likely.map((prefix) => [prefix, Homeliness.likely] as const),
    ]);
  }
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
