import { networkInterfaces } from 'node:os';

/** An interface's IPv6 prefixes. On a gateway's home side they are the home's, which no private range tells. */
export function linkNetworks(name: string): string[] {
  return (networkInterfaces()[name] ?? []).flatMap(({ family, cidr }) => (family === 'IPv6' && cidr ? [cidr] : []));
}
