import { randomUUID } from 'node:crypto';
import type { Bus, Message } from '@flowsieve/bus';
import type { Refusal } from './refusal.ts';
import { MAX_MESSAGE_BYTES } from './signing.ts';
import { DEAD_LETTER_TOPIC } from './topics.ts';

const RESEND_GROUP = 'flowsieve.resend';
/** The reason of a letter that cannot be sent again. */
export const CUT_SHORT = 'too-large';
/** Of a UUID. Any probe can set a header. */
const MAX_ID_LENGTH = 36;

/** The message stays as it was, unless it is too large, so that it can be sent again once the cause is mended. */
export function deadLetter({ topic, value, headers }: Message, { reason, message }: Refusal, group: string): Message {
  return {
    topic: DEAD_LETTER_TOPIC,
    value: value.subarray(0, MAX_MESSAGE_BYTES),
    headers: {
      reason,
      cause: message,
      topic,
      group,
      ...(headers?.resend && { resend: headers.resend.slice(0, MAX_ID_LENGTH) }),
    },
  };
}

/** Sends those that no earlier call has, and returns their numbers by reason. What is refused again comes back. */
export async function resendDeadLetters(bus: Bus): Promise<Map<string, number>> {
  const byReason = new Map<string, number>();
  let left = await bus.lag(RESEND_GROUP, DEAD_LETTER_TOPIC);
  if (left === 0) return byReason;
  const resend = randomUUID();
  const sendAgain = async (letters: Message[]): Promise<void> => {
    // Those that this call has sent already are not among the ones it waits for. They stay for the next.
    const returned = letters.filter(({ headers }) => headers?.resend === resend);
    const waiting = letters.filter(({ headers }) => headers?.resend !== resend);
    const copies = waiting.flatMap(({ value, headers: { topic, reason } = {} }) =>
      topic && reason !== CUT_SHORT ? { topic, value, headers: { resend } } : [],
    );
    await bus.produce([...returned, ...copies]);
    for (const { headers: { reason = 'none' } = {} } of waiting) byReason.set(reason, (byReason.get(reason) ?? 0) + 1);
    left -= waiting.length;
  };
  await new Promise((resolve) => {
    const consumer = bus.consume(RESEND_GROUP, DEAD_LETTER_TOPIC, async (letters) => {
      if (left <= 0) throw new Error('these letters came after the call began');
      await sendAgain(letters);
      if (left <= 0) resolve(consumer.stop());
    });
  });
  return byReason;
}
