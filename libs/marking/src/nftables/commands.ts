// Every command is made of constants and numbers, so no text from the network can reach nftables.
import type { FlowReport } from '@flowsieve/flows';
import { type Address, formatAddress, IpProtocol } from '@flowsieve/packets';

const DSCP_VALUES = 64;
const PORT_PROTOCOLS: readonly number[] = [IpProtocol.tcp, IpProtocol.udp, IpProtocol.sctp];
const FAMILIES = [
  { name: 'ip', addressType: 'ipv4_addr' },
  { name: 'ip6', addressType: 'ipv6_addr' },
];
/** Before connection tracking and destination NAT, and after source NAT. */
const ARRIVING_PRIORITY = -250;
const LEAVING_PRIORITY = 150;

export type FlowKey = Pick<FlowReport, 'protocol' | 'client' | 'clientPort' | 'server' | 'serverPort'>;

/** One direction of a flow: the name of a map, a space, and a key in that map. */
export type Element = string;

/** The mark that the kernel has for an element, and the one that it should have. Null is none. */
export interface Change {
  element: Element;
  from: number | null;
  to: number | null;
}

/** A table for each interface, so that a gateway can run a probe on each. */
export function tableName(interfaceName: string): string {
  return `flowsieve_${interfaceName.replace(/[^a-zA-Z0-9]/g, '_')}`;
}

/**
 * A packet is looked up as it arrives and as it leaves. One of the two has the addresses that the capture saw,
 * on whichever side of a NAT that was, and neither needs connection tracking.
 */
export function createTable(table: string): string {
  const maps = FAMILIES.map(
    ({ name, addressType }) => `
      map ${name}_ports { type ${addressType} . ${addressType} . inet_proto . inet_service . inet_service : verdict; }
      map ${name}_hosts { type ${addressType} . ${addressType} . inet_proto : verdict; }`,
  );
  const classes = Array.from(
    { length: DSCP_VALUES },
    (_, dscp) => `chain dscp_${dscp} { ip dscp set ${dscp}; ip6 dscp set ${dscp}; }`,
  );
  const hasPorts = `{ ${PORT_PROTOCOLS.join(', ')} }`;
  const lookups = FAMILIES.map(
    ({ name }) => `
      meta l4proto ${hasPorts} ${name} saddr . ${name} daddr . meta l4proto . th sport . th dport vmap @${name}_ports
      meta l4proto != ${hasPorts} ${name} saddr . ${name} daddr . meta l4proto vmap @${name}_hosts`,
  ).join('');
  // What the gateway's own programs have marked, routing protocols for example, is theirs.
  const ownMarks = FAMILIES.map(({ name }) => `meta iif 0 ${name} dscp != 0 return`);
  return `table inet ${table} {
    flags owner
    ${[...maps, ...classes].join('\n')}
    chain arriving {
      type filter hook prerouting priority ${ARRIVING_PRIORITY}; ${lookups}
    }
    chain leaving {
      type filter hook postrouting priority ${LEAVING_PRIORITY}; ${ownMarks.join('; ')}; ${lookups}
    }
  }`;
}

/** Up and down. A forged packet may pair an IPv6 address with one that reads as IPv4, and no map can hold that. */
export function elementsOf({ protocol, client, clientPort, server, serverPort }: FlowKey): Element[] {
  const family = familyOf(client);
  if (family !== familyOf(server)) return [];
  const element = (from: Address, to: Address, ports: string): Element => {
    const hosts = `${formatAddress(from)} . ${formatAddress(to)} . ${protocol}`;
    return PORT_PROTOCOLS.includes(protocol) ? `${family}_ports ${hosts} . ${ports}` : `${family}_hosts ${hosts}`;
  };
  return [
    element(client, server, `${clientPort} . ${serverPort}`),
    element(server, client, `${serverPort} . ${clientPort}`),
  ];
}

function familyOf(address: Address): string {
  return formatAddress(address).includes(':') ? 'ip6' : 'ip';
}

/** An element cannot be updated, but within one transaction no packet sees it missing. */
export function applyChanges(table: string, changes: readonly Change[]): string {
  // Deletions come first, and a command for each map is much quicker than one for each element.
  const deletions = new Map<string, string[]>();
  const additions = new Map<string, string[]>();
  for (const { element, from, to } of changes) {
    const space = element.indexOf(' ');
    const [map, key] = [element.slice(0, space), element.slice(space + 1)];
    if (from !== null) append(deletions, `delete element inet ${table} ${map}`, key);
    if (to !== null) append(additions, `add element inet ${table} ${map}`, `${key} : goto dscp_${to}`);
  }
  return [...deletions, ...additions].map(([command, items]) => `${command} { ${items.join(', ')} }`).join('\n');
}

function append(lists: Map<string, string[]>, name: string, item: string): void {
  if (!lists.get(name)?.push(item)) lists.set(name, [item]);
}
