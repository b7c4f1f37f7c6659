import { INCOMPLETE, type NameSearch, readName } from './name-search.ts';
import { startsWith } from './prefix.ts';

/** After the flags: at once in a long header, or behind the connection id in the older public header. */
const VERSION = 1;
const OLDER_VERSION = 9;
/** The packet's and the stream frame's headers vary in length, but end within this. */
const MAX_HEADER_BYTES = 64;
const HELLO_HEADER_BYTES = 8;
const TAG_ENTRY_BYTES = 8;

/** Searches the clear-text hello of Google's QUIC up to version 46, which old devices still speak. */
export function findGoogleQuicName(bytes: Buffer, start: number, end: number): NameSearch {
  const isGoogleQuic =
    startsWith(bytes, start + VERSION, end, 'Q0') || startsWith(bytes, start + OLDER_VERSION, end, 'Q0');
  if (!isGoogleQuic) return INCOMPLETE;
  const hello = start + bytes.subarray(start, Math.min(end, start + MAX_HEADER_BYTES)).indexOf('CHLO');
  if (hello < start || hello + HELLO_HEADER_BYTES > end) return INCOMPLETE;
  // A table of tags, each with the offset at which its value ends, and then the values.
  const values = hello + HELLO_HEADER_BYTES + TAG_ENTRY_BYTES * bytes.readUInt16LE(hello + 4);
  let valueStart = values;
  for (let entry = hello + HELLO_HEADER_BYTES; entry < values && values <= end; entry += TAG_ENTRY_BYTES) {
    const valueEnd = values + bytes.readUInt32LE(entry + 4);
    if (startsWith(bytes, entry, end, 'SNI\0') && valueEnd <= end) return readName(bytes, valueStart, valueEnd);
    valueStart = valueEnd;
  }
  return INCOMPLETE;
}
