import { randomUUID } from 'node:crypto';
import type { Bus, Consumer, Handler, Message } from '@flowsieve/bus';
import { expect, it, onTestFinished } from 'vitest';

export const PATIENCE = { timeout: 90_000, interval: 50 };

interface TestTopic {
  topic: string;
  /** Stops the consumer when the test ends. */
  track: (consumer: Consumer) => Consumer;
  send: (...texts: string[]) => Promise<void>;
  consume: (handler: Handler, group?: string) => Consumer;
  lag: () => Promise<number>;
}

/** A new topic, and short ways to write and read texts on it. */
export async function openTopic(bus: Bus): Promise<TestTopic> {
  const topic = `test.${randomUUID()}`;
  await bus.ensureTopics([topic]);
  const track = (consumer: Consumer): Consumer => {
    // Not awaited: Kafka holds the last fetch for seconds.
    onTestFinished(() => void consumer.stop());
    return consumer;
  };
  return {
    topic,
    track,
    send: (...texts: string[]) => bus.produce(texts.map((text) => ({ topic, value: Buffer.from(text) }))),
    consume: (handler: Handler, group = topic) => track(bus.consume(group, topic, handler)),
    lag: () => bus.lag(topic, topic),
  };
}

export function collect(texts: string[]): Handler {
  return (messages) => void texts.push(...messages.map(({ value }) => value.toString()));
}

export function numbers(from: number, to: number): string[] {
  return Array.from({ length: to - from }, (_, index) => String(from + index)).sort();
}

/** What the services rely on, whichever bus they are given. */
export function testBusContract(getBus: () => Bus): void {
  it('creates a topic once, whoever asks', async () => {
    const topic = `test.${randomUUID()}`;
    await Promise.all([getBus().ensureTopics([topic, topic]), getBus().ensureTopics([topic])]);
    expect((await getBus().listTopics()).filter((name) => name === topic)).toHaveLength(1);
  });

  it('keeps bytes and headers for a group that comes later, over any size of request', async () => {
    const { topic, consume, lag } = await openTopic(getBus());
    const sent = numbers(0, 5).map((id) => ({ topic, value: Buffer.alloc(700_000, id), headers: { id } }));
    await getBus().produce([]);
    await getBus().produce(sent);
    expect(await lag()).toBe(5);
    const received: Message[] = [];
    consume((messages) => void received.push(...messages));
    await expect.poll(lag, PATIENCE).toBe(0);
    expect(received.map(({ headers }) => headers?.id).sort()).toEqual(numbers(0, 5));
    expect(received.every(({ value, headers }) => value.equals(sent[Number(headers?.id)].value))).toBe(true);
  });

  it('gives every group each message, and one member of a group', async () => {
    const { topic, consume, send } = await openTopic(getBus());
    const [shared, other]: string[][] = [[], []];
    const consumers = [consume(collect(shared)), consume(collect(shared)), consume(collect(other), `${topic}.other`)];
    await expect.poll(() => consumers.every(({ isRunning }) => isRunning), PATIENCE).toBe(true);
    for (const text of numbers(0, 40)) await send(text);
    await expect.poll(() => [shared.sort(), other.sort()], PATIENCE).toEqual([numbers(0, 40), numbers(0, 40)]);
  });

  it('repeats what a handler failed on, and commits none of it until it succeeds', async () => {
    const { consume, send, lag } = await openTopic(getBus());
    const texts: string[] = [];
    let failures = 0;
    let isBroken = true;
    consume((messages) => {
      if (isBroken) throw new TypeError(`failure ${++failures}`);
      return collect(texts)(messages);
    });
    await send(...numbers(0, 10));
    await expect.poll(() => failures, PATIENCE).toBeGreaterThan(4);
    expect(await lag()).toBe(10);
    isBroken = false;
    await expect.poll(lag, PATIENCE).toBe(0);
    expect(texts.sort()).toEqual(numbers(0, 10));
  });

  it('leaves what a stopped consumer failed on to the next', async () => {
    const { consume, send } = await openTopic(getBus());
    let calls = 0;
    const broken = consume(() => Promise.reject(new Error(`failure ${++calls}`)));
    await send('kept');
    await expect.poll(() => calls, PATIENCE).toBeGreaterThan(0);
    await broken.stop();
    const texts: string[] = [];
    consume(collect(texts));
    await expect.poll(() => texts, PATIENCE).toEqual(['kept']);
  });

  it('never overlaps calls, and on a stop lets the handler finish and commits', async () => {
    const { consume, send, lag } = await openTopic(getBus());
    const releases: (() => void)[] = [];
    const texts: string[] = [];
    let isHeld = true;
    const consumer = consume(async (messages) => {
      if (isHeld) await new Promise<void>((resolve) => releases.push(resolve));
      await collect(texts)(messages);
    });
    await send('first');
    await expect.poll(() => releases.length, PATIENCE).toBe(1);
    await send(...numbers(0, 6));
    expect([await lag(), releases.length]).toEqual([7, 1]);
    const stopped = consumer.stop();
    isHeld = false;
    releases[0]();
    await stopped;
    expect(texts).toContain('first');
    expect(await lag()).toBe(7 - texts.length);
  });

  it('shows a follower only what comes after it, and takes nothing from a group', async () => {
    const { topic, track, send, lag } = await openTopic(getBus());
    await send(...numbers(0, 6));
    const texts: string[] = [];
    track(await getBus().follow([topic], collect(texts)));
    await send(...numbers(6, 12));
    await expect.poll(() => texts.sort(), PATIENCE).toEqual(numbers(6, 12));
    expect(await lag()).toBe(12);
  });
}
