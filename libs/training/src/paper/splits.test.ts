import { Conversation } from '@flowsieve/packets/testing';
import { expect, it } from 'vitest';
import { Random } from '../random.ts';
import { maskAddresses, splitByFlowMasked, splitByPacket } from './splits.ts';

const packets = Array.from({ length: 1000 }, (_, index) => ({
  bytes: new Uint8Array(40),
  service: 'chat',
  application: index < 500 ? 'a' : 'b',
  flow: String(Math.floor(index / 25)),
}));

it('trains on 40% and tests on the other packets', () => {
  const { train, test } = splitByPacket(packets, new Random(1));
  expect([train.length, new Set([...train, ...test]).size, test.length]).toEqual([400, 1000, 600]);
});

it('keeps each flow on one side', () => {
  const { train, test } = splitByFlowMasked(packets, new Random(1));
  expect(train).toHaveLength(400);
  expect(test.filter(({ flow }) => train.some((seen) => seen.flow === flow))).toEqual([]);
});

it.each([
  ['10.0.0.1', '10.9.9.9'],
  ['2001:db8::1', 'fd00::9'],
])('masks addresses like %s, and nothing else', (first, second) => {
  const masked = (client: string, server: string, text: string) =>
    maskAddresses(new Uint8Array(new Conversation(client, 1, server, 2).up(text)));
  expect(masked(first, second, 'a')).toEqual(masked(second, first, 'a'));
  expect(masked(first, second, 'a')).not.toEqual(masked(first, second, 'b'));
});
