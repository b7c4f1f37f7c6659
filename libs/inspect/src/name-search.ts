import { TextCache } from './text-cache.ts';

/** The name may be in bytes that have not arrived. */
export const INCOMPLETE = 0;
/** The message is whole or malformed, and has no name. */
export const NO_NAME = 1;
export type NameSearch = string | typeof INCOMPLETE | typeof NO_NAME;

/** RFC 1035, section 2.3.4, plus room for a port. */
const MAX_NAME_BYTES = 261;
const ESCAPE_LENGTH = 4;
const ADDRESS_LITERAL = /^(?:[\d.]+|\[.*\])$/;

/**
 * Lower-cases a name from the network, and spells out each byte that a terminal might act on.
 * What that would make longer than any name is no name, and gives the empty string.
 */
export function printable(name: string): string {
  let length = name.length;
  for (let index = 0; index < name.length; index++) {
    const code = name.charCodeAt(index);
    if (code < 0x20 || code > 0x7e) length += ESCAPE_LENGTH - 1;
  }
  if (length > MAX_NAME_BYTES) return '';
  return (length === name.length ? name : name.replace(/[^ -~]/g, escape)).toLowerCase();
}

function escape(byte: string): string {
  return `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`;
}

const names = new TextCache((text) => {
  let name = printable(text.trim());
  if (name.includes(':')) name = name.replace(/^(\[.*\]|[^:]*):\d*$/, '$1');
  if (name.endsWith('.')) name = name.slice(0, -1);
  return name === '' || ADDRESS_LITERAL.test(name) ? NO_NAME : name;
});

/** The name as rules see it: in lower case, with no port and no trailing dot. An address is no name. */
export function readName(bytes: Buffer, start: number, end: number): string | typeof NO_NAME {
  return end - start > MAX_NAME_BYTES ? NO_NAME : names.get(bytes, start, end);
}
