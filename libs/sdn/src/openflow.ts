// The few messages of OpenFlow 1.3 that a marking controller needs.
import { FlowsieveError } from '@flowsieve/errors';

export const VERSION = 4;
export const HEADER_BYTES = 8;
export const MessageType = {
  hello: 0,
  error: 1,
  echoRequest: 2,
  echoReply: 3,
  flowMod: 14,
  multipartRequest: 18,
  multipartReply: 19,
} as const;
export const Command = { add: 0, delete: 3, deleteStrict: 4 } as const;

/** Just above the table-miss entry, so that every other rule of the operator's wins. */
export const PRIORITY = 1;
const ANY = 0xffffffff;
const OXM_MATCH = 1;
const VERSION_BITMAP = 1;
const FLOW_STATISTICS = 1;
const MORE_TO_FOLLOW = 1;
const MULTIPART_HEADER_BYTES = 16;
/** Offsets in `ofp_flow_stats`. */
const Statistics = { priority: 12, cookie: 24, match: 48 } as const;

export const padded = (length: number): number => (length + 7) & ~7;

export function unsigned(value: number, size: number): Buffer {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

export function message(type: number, body: Buffer, transaction: number = 0): Buffer {
  const header = Buffer.from([VERSION, type, 0, 0, 0, 0, 0, 0]);
  header.writeUInt16BE(HEADER_BYTES + body.length, 2);
  header.writeUInt32BE(transaction, 4);
  return Buffer.concat([header, body]);
}

export const HELLO = message(MessageType.hello, Buffer.from([0, VERSION_BITMAP, 0, 8, 0, 0, 0, 1 << VERSION]));

/** `ofp_match` around these fields. */
export function match(fields: Buffer[]): Buffer {
  const length = fields.reduce((sum, field) => sum + field.length, 4);
  return Buffer.concat([unsigned(OXM_MATCH, 2), unsigned(length, 2), ...fields], padded(length));
}

export interface FlowMod {
  command: number;
  table: number;
  cookie: bigint;
  /** Which bits of a rule's cookie must agree for it to be deleted. */
  cookieMask?: bigint;
  idleSeconds?: number;
  hardSeconds?: number;
  match: Buffer;
  instructions?: Buffer;
}

export function flowMod(mod: FlowMod): Buffer {
  const fixed = Buffer.alloc(40);
  fixed.writeBigUInt64BE(mod.cookie, 0);
  fixed.writeBigUInt64BE(mod.cookieMask ?? 0n, 8);
  fixed[16] = mod.table;
  fixed[17] = mod.command;
  fixed.writeUInt16BE(mod.idleSeconds ?? 0, 18);
  fixed.writeUInt16BE(mod.hardSeconds ?? 0, 20);
  fixed.writeUInt16BE(PRIORITY, 22);
  // No buffered packet, and any output port and group.
  fixed.fill(0xff, 24, 36);
  return message(
    MessageType.flowMod,
    Buffer.concat([fixed, mod.match, ...(mod.instructions ? [mod.instructions] : [])]),
  );
}

export function listTableRequest(table: number): Buffer {
  const fixed = Buffer.alloc(40);
  fixed.writeUInt16BE(FLOW_STATISTICS, 0);
  fixed[8] = table;
  fixed.writeUInt32BE(ANY, 12);
  fixed.writeUInt32BE(ANY, 16);
  return message(MessageType.multipartRequest, Buffer.concat([fixed, match([])]));
}

export interface TableEntry {
  priority: number;
  cookie: bigint;
  matchesAll: boolean;
  instructions: Buffer;
}

/** Splits structures that each state their own length, `lengthAt` bytes in. */
export function split(bytes: Buffer, lengthAt: number, minBytes: number): Buffer[] {
  const parts: Buffer[] = [];
  for (let at = 0; at < bytes.length;) {
    const length = at + minBytes <= bytes.length ? bytes.readUInt16BE(at + lengthAt) : 0;
    if (length < minBytes || at + length > bytes.length) throw malformed();
    parts.push(bytes.subarray(at, (at += length)));
  }
  return parts;
}

export function readTableReply(reply: Buffer): { entries: TableEntry[]; isLast: boolean } {
  if (reply.length < MULTIPART_HEADER_BYTES || reply.readUInt16BE(8) !== FLOW_STATISTICS) throw malformed();
  const entries = split(reply.subarray(MULTIPART_HEADER_BYTES), 0, Statistics.match + 8).map((entry) => {
    const matchBytes = entry.readUInt16BE(Statistics.match + 2);
    return {
      priority: entry.readUInt16BE(Statistics.priority),
      cookie: entry.readBigUInt64BE(Statistics.cookie),
      matchesAll: matchBytes === 4,
      instructions: entry.subarray(Statistics.match + padded(matchBytes)),
    };
  });
  return { entries, isLast: (reply.readUInt16BE(10) & MORE_TO_FOLLOW) === 0 };
}

const ERROR_NAMES: Partial<Record<string, string>> = {
  '0/0': 'it does not speak OpenFlow 1.3',
  '1/9': 'it has no such table',
  '5/1': 'its table is full',
  '5/2': 'it has no such table',
};

export function describeError(error: Buffer): string {
  if (error.length < HEADER_BYTES + 4) throw malformed();
  const code = `${error.readUInt16BE(8)}/${error.readUInt16BE(10)}`;
  return ERROR_NAMES[code] ?? `it answered with error type/code ${code}`;
}

export function malformed(): FlowsieveError {
  return new FlowsieveError('bad-input', 'it sent something that is not OpenFlow 1.3');
}
