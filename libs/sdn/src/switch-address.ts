export interface SwitchAssignment {
  /** A subscriber, or a scope and with it every subscriber under it. */
  subscriber: string;
  /** As Open vSwitch writes it: `tcp:HOST:PORT`, `ssl:HOST:PORT` or `unix:PATH`. */
  target: string;
  address: { path: string } | { host: string; port: number };
  isTls: boolean;
}

const ASSIGNMENT = /^(.+)=(unix:(.+)|(tcp|ssl):(?:\[([\da-fA-F:.]+)\]|([\w.-]+)):(\d{1,5}))$/;

/** Reads `SUBSCRIBER=TARGET`. */
export function parseAssignment(text: string): SwitchAssignment | undefined {
  const parts = ASSIGNMENT.exec(text);
  if (!parts) return undefined;
  const [, subscriber, target, path, scheme, ipv6, host, port] = parts;
  if (!path && (Number(port) < 1 || Number(port) > 0xffff)) return undefined;
  const address = path ? { path } : { host: ipv6 || host, port: Number(port) };
  return { subscriber, target, address, isTls: scheme === 'ssl' };
}
