import { MemoryBus } from '@flowsieve/bus';
import { testHost } from '@flowsieve/runtime/testing';
import { expect, test } from 'vitest';
import { deadLetter, resendDeadLetters } from './dead-letters.ts';
import { Refusal } from './refusal.ts';
import { DEAD_LETTER_TOPIC, REPORTS_TOPIC } from './topics.ts';

test('each letter is sent once, also while the first come back, and one that was cut is not', async () => {
  const bus = new MemoryBus(testHost().host.log);
  const refuse = (reason: 'unknown-probe' | 'too-large') => new Refusal(reason, 'no');
  const messages = [0, 1, 2, 3, 4, 5].map((id) => ({ topic: REPORTS_TOPIC, value: Buffer.alloc(600_000, id) }));
  await bus.produce(messages.map((each, id) => deadLetter(each, refuse(id === 0 ? 'too-large' : 'unknown-probe'), '')));
  const seen: number[] = [];
  const stage = bus.consume('stage', REPORTS_TOPIC, (batch) => {
    seen.push(...batch.map(({ value }) => value[0]));
    return bus.produce(batch.map((each) => deadLetter(each, refuse('unknown-probe'), '')));
  });
  expect(await resendDeadLetters(bus)).toEqual(
    new Map([
      ['too-large', 1],
      ['unknown-probe', 5],
    ]),
  );
  await stage.stop();
  expect(seen).toEqual([1, 2, 3, 4, 5]);
  expect(await bus.lag('flowsieve.resend', DEAD_LETTER_TOPIC)).toBe(5);
});
