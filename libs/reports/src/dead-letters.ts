import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus, Message } from '@flowsieve/bus';
import type { Refusal } from './refusal.ts';
import { MAX_MESSAGE_BYTES } from './signing.ts';
import { DEAD_LETTER_TOPIC } from './topics.ts';

const RESEND_GROUP = 'flowsieve.resend';
const POLL_MILLISECONDS = 100;

/** The message stays as it was, so that it can be sent again once the cause is mended. */
export function deadLetter({ topic, value }: Message, { reason, message }: Refusal, group: string): Message {
  return {
    topic: DEAD_LETTER_TOPIC,
    value: value.subarray(0, MAX_MESSAGE_BYTES),
    headers: { reason, cause: message, topic, group },
  };
}

/** Sends those that no earlier call has, and returns their numbers by reason. What is refused again comes back. */
export async function resendDeadLetters(bus: Bus): Promise<Map<string, number>> {
  const byReason = new Map<string, number>();
  let left = await bus.lag(RESEND_GROUP, DEAD_LETTER_TOPIC);
  if (left === 0) return byReason;
  const consumer = bus.consume(RESEND_GROUP, DEAD_LETTER_TOPIC, async (letters) => {
    await bus.produce(letters.flatMap(({ value, headers }) => (headers?.topic ? { topic: headers.topic, value } : [])));
    for (const { headers: { reason = 'none' } = {} } of letters) byReason.set(reason, (byReason.get(reason) ?? 0) + 1);
    left -= letters.length;
  });
  while (left > 0) await sleep(POLL_MILLISECONDS);
  await consumer.stop();
  return byReason;
}
