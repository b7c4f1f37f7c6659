import { createHash } from 'node:crypto';

export function digestOf(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex');
}

/** 64 bits: enough to tell apart the versions of an entry, or the endpoints of a catalog. */
export function fingerprintOf(value: object): string {
  return digestOf(JSON.stringify(value)).slice(0, 16);
}
