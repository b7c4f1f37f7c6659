import { domainToASCII } from 'node:url';
import { parsePrefix } from '@flowsieve/packets';
import * as z from 'zod';
import { CLASSES, PROTOCOLS } from '../catalog.ts';

export const FORMAT_VERSION = 1;

/** RFC 4594 and 8622. CS6 and CS7 are left out: they belong to the network's own control traffic. */
export const DSCP_BY_NAME = new Map<string, number>([
  ['df', 0],
  ['le', 1],
  ...[0, 1, 2, 3, 4, 5].map((level) => [`cs${level}`, 8 * level] as const),
  ...[1, 2, 3, 4].flatMap((level) => [1, 2, 3].map((drop) => [`af${level}${drop}`, 8 * level + 2 * drop] as const)),
  ['ef', 46],
]);
const MAX_SUBSCRIBER_DSCP = 47;
const MAX_PORT = 65_535;
/** RFC 1035, section 2.3.4. */
const MAX_DOMAIN_LENGTH = 253;
const MAX_NAME_LENGTH = 200;

const word = z.string().trim().toLowerCase();
const text = z.union([z.string(), z.number()], 'a value is missing, or is not text').transform(String);
const number = text.pipe(z.coerce.number<string>('expected a number'));

/** Reads a value with `read`, which returns undefined for what is not `expected`. */
function readAs<Value>(expected: string, read: (text: string) => Value | undefined): z.ZodType<Value> {
  const normal = (written: string): string => written.trim().toLowerCase();
  return text
    .refine((written) => read(normal(written)) !== undefined, {
      error: ({ input }) => `"${String(input)}" is not ${expected}`,
    })
    .transform((written) => read(normal(written)) as Value);
}

/** One item may stand without brackets, and a key with nothing after it is an empty list. Repeats are dropped. */
function listOf<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess(
    (value) => (Array.isArray(value) ? (value as unknown[]) : value == null ? [] : [value]),
    z.array(item).transform((items) => [...new Map(items.map((each) => [JSON.stringify(each), each])).values()]),
  );
}

/** An empty list of conditions would match nothing, which nobody means. */
function conditionsOf<Item>(item: z.ZodType<Item>): z.ZodOptional<z.ZodType<Item[]>> {
  return listOf(item)
    .refine((list) => list.length > 0, 'list at least one, or leave the key out')
    .optional();
}

const dscp = readAs(`a DSCP: use DF, LE, CS1 to CS5, AF11 to AF43, EF or 0 to ${MAX_SUBSCRIBER_DSCP}`, (name) =>
  /^\d+$/.test(name) && Number(name) <= MAX_SUBSCRIBER_DSCP ? Number(name) : DSCP_BY_NAME.get(name),
);

export const domain = readAs('a domain like example.com, with * in its first label only', (name) => {
  const bare = name.replace(/^\.|\.$/g, '');
  const ascii = /^[ -~]*$/.test(bare) ? bare : domainToASCII(bare);
  return ascii.length <= MAX_DOMAIN_LENGTH && /^[\w*-]+(\.[\w-]+)+$/.test(ascii) ? ascii : undefined;
});

const prefix = readAs('an address or a prefix like 192.0.2.0/24', (written) => parsePrefix(written) && written);

const portRange = readAs('a port or a range like 3478-3481', (written): [number, number] | undefined => {
  const ends = /^(\d+)(?:\s*[-–]\s*(\d+))?$/.exec(written);
  const [first, last] = [Number(ends?.[1]), Number(ends?.[2] ?? ends?.[1])];
  return first >= 1 && first <= last && last <= MAX_PORT ? [first, last] : undefined;
});

const host = readAs('the end of an address, like "x.x.x.60" or "x::167"', (written) => {
  const [, byte, group] = /^(?:x\.x\.x\.(\d{1,3})|x::([\da-f]{1,4}))$/.exec(written) ?? [];
  if (group) return { isIpv4: false, value: parseInt(group, 16) };
  return Number(byte) <= 0xff ? { isIpv4: true, value: Number(byte) } : undefined;
});

const service = z.strictObject({
  class: word.pipe(z.enum(CLASSES)),
  dscp,
  needs: z.strictObject({
    delayMs: number.pipe(z.number().positive()),
    jitterMs: number.pipe(z.number().positive()),
    lossPercent: number.pipe(z.number().min(0).max(100)),
  }),
  sensitive: z.boolean().default(false),
});

export const endpoint = z.strictObject({
  addresses: listOf(prefix).refine((list) => list.length > 0, 'an endpoint needs at least one address'),
  transport: word.pipe(z.enum(['tcp', 'udp'])).optional(),
  ports: conditionsOf(portRange),
  hosts: conditionsOf(host),
});

const application = z.strictObject({
  name: text.pipe(
    z
      .string()
      .trim()
      .max(MAX_NAME_LENGTH, `a name has at most ${MAX_NAME_LENGTH} characters`)
      .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'a name is one line, with no control characters'),
  ),
  domains: listOf(domain).default([]),
  endpoints: listOf(endpoint).default([]),
  mediaOf: listOf(word).default([]),
  protocols: listOf(word.pipe(z.enum(PROTOCOLS))).default([]),
});

export const catalogFileSchema = z.strictObject({
  version: z.literal([FORMAT_VERSION, String(FORMAT_VERSION)], `this release reads catalog format ${FORMAT_VERSION}`),
  services: z.record(z.string(), service),
  echPublicNames: listOf(domain).default([]),
  unlistedSites: word.optional(),
  applications: z.record(z.string(), application),
});

export type CatalogFile = z.infer<typeof catalogFileSchema>;
