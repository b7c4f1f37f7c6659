import { createHook } from 'node:async_hooks';
import { KafkaBus } from '@flowsieve/bus/kafka';
import { pino } from 'pino';
import { afterAll, beforeAll, expect, it, onTestFinished, vi } from 'vitest';
import { collect, numbers, openTopic, PATIENCE, testBusContract } from '../bus-contract.ts';
import { freePort } from '../servers/free-port.ts';
import { type KafkaServer, startKafka } from '../servers/kafka.ts';

let kafka: KafkaServer;
let bus: KafkaBus;

function connect(brokers: string[]): KafkaBus {
  return new KafkaBus({ brokers, newTopics: { partitions: 6, retentionHours: 1 } }, pino({ enabled: false }));
}

beforeAll(async () => {
  kafka = await startKafka();
  bus = connect([kafka.broker]);
  // The first question about a group makes the broker set up its store of offsets.
  const { lag } = await openTopic(bus);
  await vi.waitFor(lag, PATIENCE);
});
afterAll(async () => {
  await bus.close();
  await kafka.stop();
});

testBusContract(() => bus);

it('names the broker that is away, and passes over it if there is another', async () => {
  const away = `127.0.0.1:${await freePort()}`;
  await expect(connect([away]).listTopics()).rejects.toThrow(new RegExp(`^Kafka at ${away}: .*ECONNREFUSED`));
  const other = connect([away, kafka.broker]);
  onTestFinished(() => other.close());
  expect(await other.listTopics()).toEqual(await bus.listTopics());
});

it('sets no timer for each millisecond while it waits', async () => {
  const { consume, send, lag } = await openTopic(bus);
  consume(() => undefined);
  await send('one');
  await expect.poll(lag, PATIENCE).toBe(0);
  let timers = 0;
  const hook = createHook({ init: (_, type) => void (timers += Number(type === 'Timeout')) }).enable();
  await new Promise((resolve) => setTimeout(resolve, 500));
  hook.disable();
  expect(timers).toBeLessThan(20);
});

it('loses nothing while members come and go and the broker is killed', async () => {
  const { consume, send, lag } = await openTopic(bus);
  const texts: string[] = [];
  let sent = 0;
  const sendUntil = async (isDone: () => boolean) => {
    while (!isDone()) {
      await send(...numbers(sent, sent + 6)).then(
        () => (sent += 6),
        () => undefined,
      );
      await new Promise((resolve) => setTimeout(resolve, 20));
    }
  };
  const sendDuring = async (event: Promise<void>) => {
    let isOver = false;
    await Promise.all([event.finally(() => (isOver = true)), sendUntil(() => isOver)]);
  };
  const first = consume(collect(texts));
  await sendUntil(() => texts.length > 0);
  const second = consume(collect(texts));
  await sendUntil(() => second.isRunning);
  await sendDuring(first.stop());
  await sendDuring(kafka.crash().then(() => kafka.resume()));
  const beforeRestart = sent;
  await sendUntil(() => sent > beforeRestart);
  await expect.poll(() => lag().catch(String), PATIENCE).toBe(0);
  expect([...new Set(texts)].sort()).toEqual(numbers(0, sent));
});
