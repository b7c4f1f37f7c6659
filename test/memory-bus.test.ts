import { setImmediate as nextTurn } from 'node:timers/promises';
import { MemoryBus } from '@flowsieve/bus';
import { pino } from 'pino';
import { expect, it } from 'vitest';
import { openTopic, PATIENCE, testBusContract } from './bus-contract.ts';

const bus = new MemoryBus(pino({ enabled: false }));
const MEBIBYTE = 'x'.repeat(1 << 20);

testBusContract(() => bus);

it('makes a producer wait for a slow group, and loses nothing', async () => {
  const { consume, send, lag } = await openTopic(bus);
  let release!: () => void;
  const held = new Promise<void>((resolve) => (release = resolve));
  let received = 0;
  consume(async (messages) => {
    await held;
    received += messages.length;
  });
  const sending = send(...Array<string>(30).fill(MEBIBYTE));
  await expect.poll(lag, PATIENCE).toBe(10);
  release();
  await sending;
  await expect.poll(() => received, PATIENCE).toBe(30);
});

it('bounds a topic that no group reads, and waits for no follower', async () => {
  const { topic, send, lag } = await openTopic(bus);
  await bus.follow([topic], () => new Promise(() => undefined));
  await send(...Array<string>(30).fill(MEBIBYTE));
  await nextTurn();
  expect(await lag()).toBe(8);
});
