import { LinkType } from '@flowsieve/packets';
import { Conversation, ethernet, pcap, spaced } from '@flowsieve/packets/testing';
import { expect, it } from 'vitest';
import { track } from '../testing.ts';
import { PlannedSubscribers } from './planned-subscribers.ts';
import { NO_OWNER, type Shard, type SubscriberPlan } from './subscriber-plan.ts';

/** Home N has 198.51.100.N, and home 99 also has VLAN 7. */
const plan: SubscriberPlan = {
  revision: 0,
  ownerOfCircuit: (circuit) => (circuit === 'vlan:7' ? 99 : NO_OWNER),
  ownerOfEnd: (addresses, at) => (addresses[at + 3] >>> 8 === 0xc63364 ? addresses[at + 3] & 0xff : NO_OWNER),
  nameOf: (owner) => (owner === NO_OWNER ? null : `home-${owner}`),
};
const exchange = (client: string, server = '203.0.113.1', ...vlans: number[]) => {
  const t = new Conversation(client, 40_000, server, 443);
  return [t.datagramUp('x'), t.datagramDown('y')].map((packet) => ethernet(packet, ...vlans));
};
const read = (frames: Buffer[], shard?: Shard) =>
  track(pcap(spaced(frames), LinkType.ethernet), { subscribers: new PlannedSubscribers(plan, shard) });

it('names the owner by circuit, then by address, the same in both directions', async () => {
  const { flows } = await read([
    ...exchange('198.51.100.1'),
    ...exchange('198.51.100.1', undefined, 7),
    ...exchange('192.0.2.1', '198.51.100.2'),
    ...exchange('198.51.100.4', '198.51.100.3'),
    ...exchange('192.0.2.1'),
  ]);
  expect(flows.map(({ subscriber, clientIsHome, packetsDown }) => [subscriber, clientIsHome, packetsDown])).toEqual([
    ['home-1', true, 1],
    ['home-99', true, 1],
    ['home-2', false, 1],
    ['home-3', false, 1],
    [null, true, 1],
  ]);
});

it('gives each flow to exactly one shard', async () => {
  const frames = Array.from({ length: 30 }, (_, home) => exchange(`198.51.100.${home}`)).flat();
  const shards = await Promise.all([0, 1, 2].map((index) => read(frames, { index, count: 3 })));
  const clients = shards.flatMap(({ flows }) => flows.map(({ client }) => client));
  expect([clients.length, new Set(clients).size]).toEqual([30, 30]);
  for (const { flows, counters } of shards) {
    expect(flows.length).toBeGreaterThan(0);
    expect(counters.otherShards).toBe(frames.length - 2 * flows.length);
  }
});
