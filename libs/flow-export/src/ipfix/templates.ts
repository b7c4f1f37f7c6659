/** From IANA's IPFIX registry. NetFlow v9 uses the same numbers. */
export const Element = {
  bytes: 1,
  packets: 2,
  protocol: 4,
  classOfService: 5,
  sourcePort: 7,
  sourceIpv4: 8,
  ingressInterface: 10,
  destinationPort: 11,
  destinationIpv4: 12,
  egressInterface: 14,
  endUptime: 21,
  startUptime: 22,
  sourceIpv6: 27,
  destinationIpv6: 28,
  applicationDescription: 94,
  applicationId: 95,
  applicationName: 96,
  endReason: 136,
  observationDomain: 149,
  startMilliseconds: 152,
  endMilliseconds: 153,
  userName: 371,
  category: 372,
  subcategory: 373,
} as const;

export type Field = readonly [element: number, bytes: number];

export const VARIABLE_LENGTH = 0xffff;
/** RFC 6759, section 4: an engine byte and a selector. With the usual 4 bytes, pmacct 1.7.7 finds no name. */
export const APPLICATION_ID_BYTES = 5;
const USER_DEFINED_ENGINE = 6;
/** pmacct reads text only at the one length that it was told. Longer text is rare, and gets a wider template. */
export const TEXT_STEP = 64;
/** Longer text is cut, so that a record always fits a datagram. */
const MAX_TEXT_BYTES = 256;

/** With room for the zero that ends the text. */
export function textWidth(text: string): number {
  return Math.min(MAX_TEXT_BYTES, Math.ceil((Buffer.byteLength(text) + 1) / TEXT_STEP) * TEXT_STEP);
}

export function paddedText(text: string, width: number): Buffer {
  const bytes = Buffer.alloc(width);
  bytes.write(text, 0, width - 1);
  return bytes;
}

export function applicationIdBytes(id: number): Buffer {
  const bytes = Buffer.alloc(APPLICATION_ID_BYTES, USER_DEFINED_ENGINE);
  bytes.writeUInt32BE(id, 1);
  return bytes;
}

/** A template record: the words of its header, then its fields. */
export function templateRecord(header: readonly number[], fields: readonly Field[]): Buffer {
  return Buffer.from(Uint16Array.from([...header, ...fields.flat()]).buffer).swap16();
}
