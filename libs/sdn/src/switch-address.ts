import { type HostPort, parseHostPort } from '@flowsieve/packets';

export interface SwitchAssignment {
  /** A subscriber, or a scope and with it every subscriber under it. */
  subscriber: string;
  /** As Open vSwitch writes it: `tcp:HOST:PORT`, `ssl:HOST:PORT` or `unix:PATH`. */
  target: string;
  address: { path: string } | HostPort;
  isTls: boolean;
}

/** Reads `SUBSCRIBER=TARGET`. */
export function parseAssignment(text: string): SwitchAssignment | undefined {
  const [, subscriber, target, scheme, place] = /^(.+)=((unix|tcp|ssl):(.+))$/.exec(text) ?? [];
  if (scheme === 'unix') return { subscriber, target, address: { path: place }, isTls: false };
  const address = place ? parseHostPort(place) : undefined;
  return address?.port ? { subscriber, target, address, isTls: scheme === 'ssl' } : undefined;
}
