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
const Homeliness = { none: 0, privateRange: 1, named: 2 } as const;
const FIRST_USER_PORT = 1024;
const FIRST_EPHEMERAL_PORT = 32_768;

/** Decides which end of a new flow is the client, and which the home. */
export class Orientation {
  private readonly home: PrefixTable<number>;

  constructor(homeNetworks: readonly string[]) {
    this.home = new PrefixTable([
      ...homeNetworks.map((prefix) => [prefix, Homeliness.named] as const),
      ...PRIVATE_NETWORKS.map((prefix) => [prefix, Homeliness.privateRange] as const),
    ]);
  }

  /** `SOURCE` or `DESTINATION`, unless the addresses do not tell. */
  homeEnd({ addresses }: Packet): number | undefined {
    const source = this.home.find(addresses, SOURCE) ?? Homeliness.none;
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
}

/** Whether the destination is a group or the broadcast address, which never is a client. */
function isMulticast(addresses: Int32Array): boolean {
  return isIpv4(addresses, DESTINATION)
    ? addresses[DESTINATION + 3] >>> 24 >= 224
    : addresses[DESTINATION] >>> 24 === 0xff;
}
