import { Conversation, pcap, spaced } from '@flowsieve/packets/testing';
import { expect, it } from 'vitest';
import { KeyTable } from './key-table.ts';
import { track } from './testing.ts';

it.each<[string, (talk: Conversation) => Buffer[]]>([
  ['a few packets one way', (talk) => ['a', 'b', 'c', 'd', 'e'].map((text) => talk.datagramUp(text))],
  ['a question and its answer', (talk) => [talk.datagramUp('a'), talk.datagramDown('b')]],
])('a silent connection outlasts a flood of flows with %s', async (_, packetsOf) => {
  const talk = new Conversation('192.168.1.2', 40_000, '203.0.113.1', 443);
  const opening = [...talk.handshake(), talk.up('a'), talk.down('b')];
  const flood = Array.from({ length: 300 }, (_, port) =>
    packetsOf(new Conversation('198.51.100.9', 1024 + port, '192.168.1.2', 80)),
  );
  const { flows } = await track(pcap(spaced([...opening, ...flood.flat(), talk.up('c')])), { maxFlows: 100 });
  expect(flows[0]).toMatchObject({ clientPort: 40_000, packetsUp: 4, packetsDown: 2 });
});

it('a held key outlasts any number of others, until it is let go', () => {
  const table = new KeyTable(1, 8);
  const isNew = (key: number) => {
    table.key[0] = key;
    table.findOrAdd();
    return table.wasAdded;
  };
  table.hold(table.findOrAdd(), 1);
  for (let key = 1; key < 100; key++) isNew(key);
  expect(isNew(0)).toBe(false);
  table.hold(table.find(), -1);
  for (let key = 1; key < 100; key++) isNew(key);
  expect(isNew(0)).toBe(true);
});
