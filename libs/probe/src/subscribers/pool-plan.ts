import { FlowsieveError } from '@flowsieve/errors';
import { NO_OWNER, type SubscriberPlan } from '@flowsieve/flows';
import { isIpv4, parsePrefix, PrefixTable } from '@flowsieve/packets';

const POOL = /^([\w.-]{1,64})=([^/]+\/\d+)(?:\/(\d{1,3}))?$/;
const IPV4_OFFSET_BITS = 96;
const ADDRESS_BITS = 128;
/** What RFC 6177 and RIPE-690 suggest for a home. */
const DEFAULT_IPV6_BITS = 56;
/** Owners are 31-bit numbers. */
const MAX_SUBSCRIBERS = 2 ** 31 - 2;

interface Pool {
  name: string;
  prefix: string;
  /** A subscriber's index is the address's bits from `from` up to `to`. */
  from: number;
  to: number;
  firstOwner: number;
}

/**
 * Cuts address pools, each written `NAME=PREFIX[/SIZE]`, into equal blocks. A subscriber is named for the pool and the
 * block's place in it, as in `north:17`, so that its name is no address.
 */
export function poolPlan(written: readonly string[]): SubscriberPlan {
  const pools: Pool[] = [];
  let owners = NO_OWNER;
  for (const text of written) {
    const pool = parsePool(text, owners + 1);
    if (pools.some(({ name }) => name === pool.name)) refuse(text, 'another pool has that name');
    owners += 2 ** (pool.to - pool.from);
    if (owners > MAX_SUBSCRIBERS) refuse(text, `the pools would hold more than ${MAX_SUBSCRIBERS} subscribers`);
    pools.push(pool);
  }
  const table = new PrefixTable(pools.map((pool) => [pool.prefix, pool] as const));
  return {
    ownerOfEnd(addresses, at) {
      const pool = table.find(addresses, at);
      return pool ? pool.firstOwner + bitsOf(addresses, at, pool.from, pool.to) : NO_OWNER;
    },
    nameOf(owner) {
      const pool = pools.findLast(({ firstOwner }) => firstOwner <= owner);
      return pool ? `${pool.name}:${owner - pool.firstOwner}` : null;
    },
    revision: 0,
  };
}

function parsePool(text: string, firstOwner: number): Pool {
  const match = POOL.exec(text);
  const prefix = match && parsePrefix(match[2]);
  if (!match || !prefix)
    return refuse(text, 'expected NAME=PREFIX or NAME=PREFIX/SIZE, such as north=2001:db8::/32/56');
  const size = match.at(3);
  const isDotted = isIpv4(prefix.words, 0);
  const usual = isDotted ? ADDRESS_BITS : Math.max(prefix.bits, DEFAULT_IPV6_BITS);
  const to = size === undefined ? usual : Number(size) + (isDotted ? IPV4_OFFSET_BITS : 0);
  if (to < prefix.bits || to > ADDRESS_BITS) refuse(text, "a subscriber's block must lie within the pool");
  return { name: match[1], prefix: match[2], from: prefix.bits, to, firstOwner };
}

/** At most 31 bits, so they lie in two words. */
function bitsOf(words: Int32Array, at: number, from: number, to: number): number {
  if (from === to) return 0;
  const word = at + (from >> 5);
  const skipped = from & 31;
  const spill = skipped + to - from > 32 ? words[word + 1] >>> (32 - skipped) : 0;
  return ((words[word] << skipped) | spill) >>> (32 - (to - from));
}

function refuse(text: string, cause: string): never {
  throw new FlowsieveError('bad-usage', `the pool ${JSON.stringify(text)}: ${cause}`);
}
