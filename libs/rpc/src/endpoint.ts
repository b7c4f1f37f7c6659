import { BlockList, isIP } from 'node:net';
import { FlowsieveError } from '@flowsieve/errors';
import { type HostPort, parseHostPort } from '@flowsieve/packets';

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

export function parseEndpoint(text: string): HostPort {
  const endpoint = parseHostPort(text.trim());
  if (endpoint) return endpoint;
  throw new FlowsieveError('bad-usage', `"${text}" is not an address like 127.0.0.1:7400 or [::1]:7400`);
}

export function formatEndpoint({ host, port }: HostPort): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

export function isLoopback({ host }: HostPort): boolean {
  return isIP(host) === 0
    ? host.toLowerCase() === 'localhost'
    : LOOPBACK.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4');
}
