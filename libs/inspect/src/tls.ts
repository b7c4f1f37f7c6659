import { INCOMPLETE, type NameSearch, NO_NAME, readName } from './name-search.ts';

// RFC 8446, sections 4.1.2 and 5.1, and RFC 6066, section 3.
const HANDSHAKE_RECORD = 22;
const DATA_RECORD = 23;
/** The version in the records of TLS 1.3 too. */
const TLS_1_2 = 0x0303;
const RECORD_HEADER_BYTES = 5;
const CLIENT_HELLO = 1;
const HANDSHAKE_HEADER_BYTES = 4;
const SESSION_ID = HANDSHAKE_HEADER_BYTES + 2 + 32;
const SERVER_NAME_EXTENSION = 0;
/** Before the name: the list's length, the name's type and the name's length. */
const NAME_PREFIX_BYTES = 5;

function uint16(bytes: Buffer, at: number): number {
  return (bytes[at] << 8) | bytes[at + 1];
}

/** Whether the bytes, however few, could start a ClientHello. */
export function startsClientHello(bytes: Buffer, start: number, end: number): boolean {
  return (
    bytes[start] === HANDSHAKE_RECORD &&
    (start + 1 >= end || bytes[start + 1] === 3) &&
    (start + RECORD_HEADER_BYTES >= end || bytes[start + RECORD_HEADER_BYTES] === CLIENT_HELLO)
  );
}

/** Whether a record of encrypted data starts here, so that the handshake is over. */
export function startsLaterRecord(bytes: Buffer, start: number, end: number): boolean {
  return start + 3 <= end && bytes[start] === DATA_RECORD && uint16(bytes, start + 1) === TLS_1_2;
}

/** Searches the start of a TLS stream, whose ClientHello may span records. */
export function findNameInRecords(bytes: Buffer, start: number, end: number): NameSearch {
  if (start + RECORD_HEADER_BYTES > end) return INCOMPLETE;
  if (start + RECORD_HEADER_BYTES + uint16(bytes, start + 3) >= end) {
    return findNameInHello(bytes, start + RECORD_HEADER_BYTES, end);
  }
  const fragments: Buffer[] = [];
  for (let at = start; at + RECORD_HEADER_BYTES <= end && bytes[at] === HANDSHAKE_RECORD;) {
    const next = at + RECORD_HEADER_BYTES + uint16(bytes, at + 3);
    fragments.push(bytes.subarray(at + RECORD_HEADER_BYTES, Math.min(next, end)));
    at = next;
  }
  const hello = Buffer.concat(fragments);
  return findNameInHello(hello, 0, hello.length);
}

/** Searches a ClientHello message. It answers as soon as the name is there, without waiting for the rest. */
export function findNameInHello(bytes: Buffer, start: number, available: number): NameSearch {
  if (start + HANDSHAKE_HEADER_BYTES > available) return INCOMPLETE;
  if (bytes[start] !== CLIENT_HELLO) return NO_NAME;
  const helloEnd = start + HANDSHAKE_HEADER_BYTES + ((bytes[start + 1] << 16) | uint16(bytes, start + 2));
  const end = Math.min(available, helloEnd);
  const ranOut = available < helloEnd ? INCOMPLETE : NO_NAME;

  let at = start + SESSION_ID;
  if (at >= end) return ranOut;
  at += 1 + bytes[at];
  if (at + 2 > end) return ranOut;
  at += 2 + uint16(bytes, at); // cipher suites
  if (at >= end) return ranOut;
  at += 1 + bytes[at] + 2; // compression methods, and the length of the extensions
  while (at + 4 <= end) {
    const body = at + 4;
    const next = body + uint16(bytes, at + 2);
    if (uint16(bytes, at) === SERVER_NAME_EXTENSION) {
      if (next > end) return ranOut;
      const name = body + NAME_PREFIX_BYTES;
      const nameEnd = name + uint16(bytes, name - 2);
      return nameEnd <= next ? readName(bytes, name, nameEnd) : NO_NAME;
    }
    at = next;
  }
  return ranOut;
}
