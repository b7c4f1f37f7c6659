import { BlockList, isIP } from 'node:net';
import { FlowsieveError } from '@flowsieve/errors';

export interface Endpoint {
  host: string;
  port: number;
}

const MAX_PORT = 65_535;
const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

/** Reads `host:port` or `[IPv6]:port`. */
export function parseEndpoint(text: string): Endpoint {
  const [, bracketed, plain, port] = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i.exec(text.trim()) ?? [];
  if (!port || Number(port) > MAX_PORT) {
    throw new FlowsieveError('bad-usage', `"${text}" is not an address like 127.0.0.1:7400 or [::1]:7400`);
  }
  return { host: bracketed || plain, port: Number(port) };
}

export function formatEndpoint({ host, port }: Endpoint): string {
  return `${isIP(host) === 6 ? `[${host}]` : host}:${port}`;
}

export function isLoopback({ host }: Endpoint): boolean {
  return isIP(host) === 0
    ? host.toLowerCase() === 'localhost'
    : LOOPBACK.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4');
}
