import { FlowsieveError } from '@flowsieve/errors';

export interface Collector {
  /** As it was given, for messages and metrics. */
  name: string;
  host: string;
  port: number;
  /** Over IPFIX, nfdump 1.7.1 reads application ids right only at variable length, and counts only flow records. */
  isNfdump: boolean;
}

const COLLECTOR = /^(?:\[(?<ipv6>[\da-f:.]+(?:%[\w.-]+)?)\]|(?<host>[\w.-]+)):(?<port>\d{1,5})(?<nfdump>\/nfdump)?$/i;

export const COLLECTOR_FORM = 'HOST:PORT or [IPV6]:PORT, perhaps followed by /nfdump';

export function isCollector(text: string): boolean {
  const port = Number(COLLECTOR.exec(text)?.groups?.port);
  return port >= 1 && port <= 0xffff;
}

export function parseCollector(text: string): Collector {
  if (!isCollector(text))
    throw new FlowsieveError('bad-usage', `"${text}" is no collector: expected ${COLLECTOR_FORM}`);
  const { ipv6, host = ipv6, port, nfdump } = (COLLECTOR.exec(text)?.groups ?? {}) as Partial<Record<string, string>>;
  return { name: text, host: String(host), port: Number(port), isNfdump: nfdump !== undefined };
}
