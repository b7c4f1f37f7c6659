import { FlowsieveError } from '@flowsieve/errors';
import { type HostPort, parseHostPort } from '@flowsieve/packets';

export interface Collector extends HostPort {
  /** As it was given, for messages and metrics. */
  name: string;
  /** Over IPFIX, nfdump 1.7.1 reads application ids right only at variable length, and counts only flow records. */
  isNfdump: boolean;
}

const NFDUMP = /\/nfdump$/i;

export const COLLECTOR_FORM = 'HOST:PORT or [IPV6]:PORT, perhaps followed by /nfdump';

export function isCollector(text: string): boolean {
  return addressOf(text) !== undefined;
}

export function parseCollector(text: string): Collector {
  const address = addressOf(text);
  if (!address) throw new FlowsieveError('bad-usage', `"${text}" is no collector: expected ${COLLECTOR_FORM}`);
  return { name: text, ...address, isNfdump: NFDUMP.test(text) };
}

function addressOf(text: string): HostPort | undefined {
  const address = parseHostPort(text.replace(NFDUMP, ''));
  return address?.port ? address : undefined;
}
