import { NO_OWNER, PlannedSubscribers, type SubscriberPlan } from '@flowsieve/flows';
import { track } from '@flowsieve/flows/testing';
import { LinkType, parsePrefix } from '@flowsieve/packets';
import { bytes, Conversation, ethernet, pcap, spaced, u16, zeros } from '@flowsieve/packets/testing';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { circuitPlan, PROBE_PLAN } from './circuit-plans.ts';
import { parseMapping } from './mapping-file.ts';
import { MappingPlan } from './mapping-plan.ts';
import { poolPlan } from './pool-plan.ts';

const packet = (client: string, port = 40000) =>
  new Conversation(client, port, client.includes(':') ? '2001:db8:ffff::1' : '203.0.113.9', 443).datagramUp('hello');
const home = packet('192.168.1.2');

function pppoe(session: number, ...vlans: number[]): Buffer {
  const tags = vlans.map((id) => [...u16(0x8100), ...u16(id)]);
  return bytes(zeros(12), ...tags, u16(0x8864), [0x11, 0], u16(session), u16(home.length + 2), u16(0x21), home);
}

async function subscribersOf(plan: SubscriberPlan, frames: Buffer[]): Promise<(string | null)[]> {
  const { flows } = await track(pcap(spaced(frames), LinkType.ethernet), { subscribers: new PlannedSubscribers(plan) });
  return flows.map(({ subscriber }) => subscriber);
}

const wordsOf = (address: string) => parsePrefix(address)?.words ?? new Int32Array();

function nameAt(plan: SubscriberPlan, address: string, port = 0): string | null {
  return plan.nameOf(plan.ownerOfEnd?.(wordsOf(address), 0, port) ?? NO_OWNER);
}

describe('by circuit', () => {
  const frames = [ethernet(home), ethernet(home, 10), ethernet(home, 10, 200), pppoe(7, 10), pppoe(7, 11), pppoe(8)];

  test('a probe owns all that it sees, and still keeps the circuits’ flows apart', async () => {
    expect(await subscribersOf(PROBE_PLAN, frames)).toEqual(frames.map(() => null));
  });

  test('VLAN tags', async () => {
    const names = [null, 'vlan:10', 'vlan:10.200', 'vlan:10', 'vlan:11', null];
    expect(await subscribersOf(circuitPlan('vlan'), frames)).toEqual(names);
  });

  test('PPPoE sessions', async () => {
    const names = [null, null, null, 'vlan:10/pppoe:7', 'vlan:11/pppoe:7', 'pppoe:8'];
    expect(await subscribersOf(circuitPlan('pppoe'), frames)).toEqual(names);
  });

  test('a session’s name goes when its circuit’s number is used again', async () => {
    const plan = circuitPlan('pppoe');
    const subscribers = new PlannedSubscribers(plan);
    const namesAfter = async (session: number) => {
      await track(pcap(spaced([pppoe(session)]), LinkType.ethernet), { subscribers });
      return [1, 2].map((owner) => plan.nameOf(owner));
    };
    expect(await namesAfter(7)).toEqual(['pppoe:7', null]);
    expect(await namesAfter(8)).toEqual([null, 'pppoe:8']);
  });

  test('a mapping file, whose most exact row wins', async () => {
    const mapping = await parseMapping('subscriber,vlan,inner_vlan,pppoe\nana,10,,\nbo,10,200,\ncy,11,,7\ndi,,,8');
    expect(await subscribersOf(new MappingPlan(mapping), frames)).toEqual([null, 'ana', 'bo', 'ana', 'cy', 'di']);
  });
});

describe('by pool', () => {
  test('a subscriber is named for its place, in both directions', async () => {
    const plan = poolPlan(['north=100.64.0.0/10', 'six=2001:db8::/34']);
    const reply = new Conversation('100.64.1.3', 40000, '203.0.113.9', 443).datagramDown('hello');
    const frames = [packet('100.64.1.2'), reply, packet('2001:db8:0:2ff::5'), home].map((each) => ethernet(each));
    expect(await subscribersOf(plan, frames)).toEqual(['north:258', 'north:259', 'six:2', null]);
  });

  test('the place is right wherever its bits lie', () => {
    const address = fc.bigInt(1n << 125n, (1n << 126n) - 1n);
    const text = (value: bigint) => value.toString(16).replace(/.{4}(?!$)/g, '$&:');
    fc.assert(
      fc.property(address, fc.integer({ min: 3, max: 98 }), fc.nat(30), (value, from, bits) => {
        const place = (value >> BigInt(128 - from - bits)) % (1n << BigInt(bits));
        expect(nameAt(poolPlan([`p=${text(value)}/${from}/${from + bits}`]), text(value))).toBe(`p:${place}`);
      }),
    );
  });

  test.each([
    [['100.64.0.0/10'], 'expected NAME=PREFIX'],
    [['a=100.64.0.0/10/8'], 'within the pool'],
    [['a=2001:db8::/32/128'], 'more than'],
    [['a=10.0.0.0/24', 'a=10.0.1.0/24'], 'another pool'],
  ])('%j is refused', (pools, cause) => {
    expect(() => poolPlan(pools)).toThrow(cause);
  });

  test('shards divide the subscribers, and leave none out', async () => {
    const capture = pcap(spaced([home, ...Array.from({ length: 60 }, (_, host) => packet(`100.64.0.${host}`))]));
    const shares = await Promise.all(
      [0, 1, 2].map(async (index) => {
        const subscribers = new PlannedSubscribers(poolPlan(['p=100.64.0.0/24']), { index, count: 3 });
        return (await track(capture, { subscribers })).flows.map(({ subscriber }) => subscriber);
      }),
    );
    expect(shares.flat()).toHaveLength(61);
    expect(new Set(shares.flat()).size).toBe(61);
    expect(Math.min(...shares.map(({ length }) => length))).toBeGreaterThan(10);
  });
});

describe('a mapping file', () => {
  const CLEAN = 'subscriber,prefix,ports\nana,198.51.100.1,1024-2047\nbo,198.51.100.1,2048-3071\ncy,198.51.100.0/24,\n';
  const ENDS = [1023, 1024, 2047, 2048, 3071, 3072].map((port) => ['198.51.100.1', port] as const);
  const namesIn = async (text: string) => {
    const plan = new MappingPlan(await parseMapping(text));
    return ENDS.map(([address, port]) => nameAt(plan, address, port));
  };

  test('port blocks and the longest prefix', async () => {
    expect(await namesIn(CLEAN)).toEqual(['cy', 'ana', 'ana', 'bo', 'bo', 'cy']);
  });

  test('as a spreadsheet saves it', async () => {
    const saved = `Our homes\r\n\r\n${CLEAN.replaceAll(',', ';').replace('subscriber', ' Subscriber ').replaceAll('\n', '\r\n;;\r\n')}`;
    expect(await namesIn(saved)).toEqual(await namesIn(CLEAN));
  });

  test('finds what a search of every row would', async () => {
    const row = fc.record({ host: fc.nat(7), bits: fc.constantFrom(29, 30, 32), block: fc.nat(3) });
    const rows = fc.uniqueArray(row, {
      minLength: 1,
      selector: (each) => `${each.host >> (32 - each.bits)}/${each.bits} ${each.block}`,
    });
    await fc.assert(
      fc.asyncProperty(rows, fc.nat(7), fc.nat(499), async (all, host, port) => {
        const lines = all.map(
          (each, index) => `s${index},10.0.0.${each.host}/${each.bits},${100 * each.block}-${100 * each.block + 99}`,
        );
        const [best] = all
          .filter(
            (each) =>
              each.host >> (32 - each.bits) === host >> (32 - each.bits) && each.block === Math.floor(port / 100),
          )
          .sort((a, b) => b.bits - a.bits);
        const plan = new MappingPlan(await parseMapping(['subscriber,prefix,ports', ...lines].join('\n')));
        expect(nameAt(plan, `10.0.0.${host}`, port)).toBe(all.includes(best) ? `s${all.indexOf(best)}` : null);
      }),
    );
  });

  test('a subscriber keeps its number through a reload', async () => {
    const plan = new MappingPlan(await parseMapping('subscriber,prefix\nana,10.0.0.1'));
    const owner = plan.ownerOfEnd(wordsOf('10.0.0.1'), 0, 0);
    plan.replace(await parseMapping('subscriber,prefix\nbo,10.0.0.1\nana,10.0.0.2'));
    expect(nameAt(plan, '10.0.0.1')).toBe('bo');
    expect(plan.ownerOfEnd(wordsOf('10.0.0.2'), 0, 0)).toBe(owner);
  });

  test.each([
    [`${CLEAN}di,198.51.100.1,2000-2100`, 'line 5: an earlier line gives 198.51.100.1, or some of its ports, to ana'],
    [`${CLEAN}di,198.51.100,`, 'line 5: prefix "198.51.100"'],
    [`${CLEAN}di,10.0.0.1,9-1`, 'line 5: ports "9-1"'],
    [`${CLEAN}10.0.0.1,10.0.0.1,`, 'is an address'],
    [`${CLEAN}di,,`, 'line 5: it has no prefix'],
    ['subscriber,vlan\nana,1.200', 'inner_vlan'],
    ['subscriber,address\nana,10.0.0.1', 'prefix or vlan or pppoe'],
    ['subscriber,prefix\n', 'no subscribers'],
  ])('%j is refused', async (text, cause) => {
    await expect(parseMapping(text)).rejects.toThrow(cause);
  });
});
