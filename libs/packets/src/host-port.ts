export interface HostPort {
  host: string;
  port: number;
}

const HOST_PORT = /^(?:\[([\da-f:.]+(?:%[\w.-]+)?)\]|([\w.-]+)):(\d{1,5})$/i;
const MAX_PORT = 0xffff;

/** Reads `HOST:PORT` or `[IPV6]:PORT`. Port 0 is left for the caller to allow. */
export function parseHostPort(text: string): HostPort | undefined {
  const [, bracketed, plain, port] = HOST_PORT.exec(text) ?? [];
  return port && Number(port) <= MAX_PORT ? { host: bracketed || plain, port: Number(port) } : undefined;
}
