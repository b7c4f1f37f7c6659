import type { KeyObject } from 'node:crypto';
import { type Bus, type Consumer, type Message, runsWithin } from '@flowsieve/bus';
import type { Origin } from '@flowsieve/proto/reports';
import type { Host } from '@flowsieve/runtime';
import { deadLetter } from './dead-letters.ts';
import { type FlowBatch, readLabelled } from './labelled-batch.ts';
import { Refusal } from './refusal.ts';
import { nowMicroseconds } from './report-batch.ts';
import { Unsealer } from './sealing.ts';
import { DEAD_LETTER_TOPIC, LABELLED_TOPIC, sinkGroup } from './topics.ts';

const AGE_BUCKETS_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30, 300, 3600];

interface Stage<Batch> {
  /** The metrics' label. */
  name: string;
  group: string;
  topic: string;
  /** Messages are read and handled in runs of at most this size. */
  maxRunBytes?: number;
  /** Throws a `Refusal` for a message that belongs with the dead letters. */
  read(message: Message): Batch[];
  /** If it throws, the batches come again. What it returns is produced before they count as consumed. */
  handle(batches: Batch[]): Promise<Message[]> | Message[];
}

/** Runs one stage of the pipeline on one topic, until the consumer is stopped. */
export async function consumeStage<Batch extends { origin: Origin }>(
  bus: Bus,
  host: Host,
  stage: Stage<Batch>,
): Promise<Consumer> {
  const { name, group, topic, maxRunBytes = Number.MAX_SAFE_INTEGER } = stage;
  const { metrics } = host;
  const refused = metrics.counter('dead_letters_total', 'Messages that were refused', ['stage', 'reason']);
  const failures = metrics.counter('stage_failures_total', 'Batches that had to be handled again', ['stage']);
  const consumed = metrics.counter('stage_messages_total', 'Messages that a stage has finished', ['stage']);
  const age = metrics.histogram(
    'report_age_seconds',
    "From a probe's sending a batch to a stage's finishing it",
    AGE_BUCKETS_SECONDS,
    ['stage'],
  );
  for (const counter of [failures, consumed]) counter.inc({ stage: name }, 0);
  refused.inc({ stage: name, reason: 'malformed' }, 0);
  await host.persist('create topics', () => bus.ensureTopics([topic, DEAD_LETTER_TOPIC]));

  const handle = async (messages: Message[]): Promise<void> => {
    const refusals = new Map<Message, Refusal>();
    const read = (message: Message): Batch[] => {
      try {
        return stage.read(message);
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusals.set(message, error);
        return [];
      }
    };
    const results: Message[] = [];
    const sentTimes: number[] = [];
    for (const run of runsWithin(messages, maxRunBytes, ({ value }) => value.length)) {
      const batches = run.flatMap(read);
      if (batches.length > 0) results.push(...(await stage.handle(batches)));
      for (const { origin } of batches) sentTimes.push(origin.sentAt);
    }
    await bus.produce([...results, ...[...refusals].map(([message, refusal]) => deadLetter(message, refusal, group))]);
    for (const { reason, message } of refusals.values()) {
      refused.inc({ stage: name, reason });
      host.warn(`a message went to ${DEAD_LETTER_TOPIC}`, { topic, reason, cause: message });
    }
    consumed.inc({ stage: name }, messages.length);
    for (const sentAt of sentTimes) age.observe({ stage: name }, Math.max(0, nowMicroseconds() - sentAt) / 1e6);
  };
  return bus.consume(group, topic, (messages) =>
    handle(messages).catch((error: unknown) => {
      failures.inc({ stage: name });
      host.warn(`${name} failed on a batch; will try again`, { cause: (error as Error).message });
      throw error;
    }),
  );
}

interface Sink {
  name: string;
  clusterKey: Buffer;
  /** With it, reports get their addresses and ports back. */
  addressKey?: KeyObject;
  /** If it throws, the batches come again. */
  handle(batches: FlowBatch[]): Promise<void> | void;
}

/** Feeds the labelled topic to a sink until the service stops, with readiness and metrics. */
export async function consumeLabelled(bus: Bus, host: Host, sink: Sink): Promise<void> {
  const unsealer = sink.addressKey && new Unsealer(sink.addressKey);
  const group = sinkGroup(sink.name);
  const consumer = await consumeStage(bus, host, {
    name: sink.name,
    group,
    topic: LABELLED_TOPIC,
    read: (message) => readLabelled(message, sink.clusterKey, unsealer),
    async handle(batches) {
      await sink.handle(batches);
      return [];
    },
  });
  host.onStop(() => consumer.stop());
  // A sink's API needs no Kafka, so an outage must not take it out of its Service.
  let hasJoined = false;
  host.readyWhen(group, () => (hasJoined ||= consumer.isRunning));
}
