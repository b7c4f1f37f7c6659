import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Consumer as KafkaConsumer, EachBatchPayload, Kafka, TopicPartitionOffset } from 'kafkajs';
import type { Logger } from 'pino';
import type { Consumer, Handler, Message } from '../bus.ts';
import { retry } from '../retry.ts';

/** A commit for each batch would add a round trip to every verdict. A crash repeats at most this much work. */
const COMMIT_MILLISECONDS = 500;
const HEARTBEAT_MILLISECONDS = 3000;
/** How long a killed member's partitions lie idle. */
const SESSION_MILLISECONDS = 15_000;
/** How long the broker holds a fetch that finds nothing. Longer is cheaper when idle, but delays a stop. */
const FETCH_WAIT_MILLISECONDS = 3000;
const MAX_FETCH_BYTES = 2 << 20;
/** Partitions whose messages may share one call of the handler. */
const PARTITIONS_AT_ONCE = 32;

export interface Membership {
  group: string;
  topics: readonly string[];
  handler: Handler;
  /** Where a follower starts. It commits nothing. */
  followFrom?: TopicPartitionOffset[];
}

/** One member of a consumer group, which joins again after any failure until it is stopped. */
export class GroupMember implements Consumer {
  isRunning = false;
  private readonly kafka: Kafka;
  private readonly membership: Membership;
  private readonly log: Logger;
  private readonly stopping = new AbortController();
  private readonly done: Promise<void>;
  /** The next offset of each partition that has been handled since the member joined. */
  private readonly handled = new Map<string, TopicPartitionOffset>();
  private nextCall: { messages: Message[]; result: Promise<void> } | undefined;
  private lastCall: Promise<unknown> = Promise.resolve();
  private commitTimer: NodeJS.Timeout | undefined;

  constructor(kafka: Kafka, membership: Membership, log: Logger) {
    this.kafka = kafka;
    this.membership = membership;
    this.log = log.child({ group: membership.group });
    for (const position of membership.followFrom ?? []) this.advance(position);
    this.done = retry(
      () => this.runSession(),
      this.stopping.signal,
      ({ message }) => {
        this.log.warn({ cause: message }, 'not consuming; will try again');
      },
    ).catch(() => undefined);
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.done;
  }

  /** Returns when stopped, and throws when kafkajs gives up. */
  private async runSession(): Promise<void> {
    const { group, topics, followFrom } = this.membership;
    const { signal } = this.stopping;
    const consumer = this.kafka.consumer({
      groupId: group,
      allowAutoTopicCreation: false,
      heartbeatInterval: HEARTBEAT_MILLISECONDS,
      sessionTimeout: SESSION_MILLISECONDS,
      maxWaitTimeInMs: FETCH_WAIT_MILLISECONDS,
      maxBytes: MAX_FETCH_BYTES,
      retry: { retries: 4, restartOnFailure: () => Promise.resolve(false) },
    });
    const { promise: ended, resolve: end } = withResolver<unknown>();
    signal.addEventListener('abort', end);
    consumer.on(consumer.events.CRASH, ({ payload }) => {
      end(payload.error);
    });
    consumer.on(consumer.events.GROUP_JOIN, () => {
      this.isRunning = true;
      // The partitions may be another member's now, and ours start again from their commits.
      if (!followFrom) this.handled.clear();
      for (const position of this.handled.values()) consumer.seek(position);
    });
    try {
      await consumer.connect();
      await consumer.subscribe({ topics: [...topics], fromBeginning: true });
      await consumer.run({
        autoCommit: false,
        eachBatchAutoResolve: false,
        partitionsConsumedConcurrently: PARTITIONS_AT_ONCE,
        eachBatch: (payload) => this.takeBatch(consumer, payload),
      });
      const cause = await ended;
      if (!signal.aborted) throw cause;
      await this.lastCall;
      await nextTurn();
      await this.commit(consumer);
    } finally {
      this.isRunning = false;
      signal.removeEventListener('abort', end);
      await consumer.disconnect();
    }
  }

  private async takeBatch(consumer: KafkaConsumer, payload: EachBatchPayload): Promise<void> {
    const { batch } = payload;
    const { topic, partition } = batch;
    if (this.stopping.signal.aborted) {
      payload.pause();
      return;
    }
    // A slow handler must not cost the membership. kafkajs meets a failed heartbeat again after the batch.
    const heartbeats = setInterval(() => void payload.heartbeat().catch(() => undefined), HEARTBEAT_MILLISECONDS);
    try {
      await this.handleTogether(batch.messages.map(({ value }) => ({ topic, value: value ?? Buffer.alloc(0) })));
    } finally {
      clearInterval(heartbeats);
    }
    payload.resolveOffset(batch.lastOffset());
    this.advance({ topic, partition, offset: String(BigInt(batch.lastOffset()) + 1n) });
    this.commitTimer ??= setTimeout(() => void this.commit(consumer), COMMIT_MILLISECONDS);
  }

  /** Joins the messages to those of the other partitions that wait for the handler. */
  private handleTogether(messages: Message[]): Promise<void> {
    if (!this.nextCall) {
      const waiting: Message[] = [];
      const result = this.lastCall.then(async () => {
        await nextTurn();
        this.nextCall = undefined;
        await this.membership.handler(waiting);
      });
      this.nextCall = { messages: waiting, result };
      this.lastCall = result.catch(() => undefined);
    }
    for (const message of messages) this.nextCall.messages.push(message);
    return this.nextCall.result;
  }

  private advance(position: TopicPartitionOffset): void {
    this.handled.set(`${position.topic}/${position.partition}`, position);
  }

  /** A failed commit loses nothing: it means a rebalance or an outage, after which the messages come again. */
  private async commit(consumer: KafkaConsumer): Promise<void> {
    clearTimeout(this.commitTimer);
    this.commitTimer = undefined;
    if (this.membership.followFrom || this.handled.size === 0) return;
    try {
      await consumer.commitOffsets([...this.handled.values()]);
    } catch (error) {
      this.log.info({ cause: (error as Error).message }, 'offsets were not committed');
    }
  }
}

/** Node 20 lacks `Promise.withResolvers`. */
function withResolver<Value>(): { promise: Promise<Value>; resolve: (value: Value) => void } {
  let resolve!: (value: Value) => void;
  return { promise: new Promise<Value>((settle) => (resolve = settle)), resolve };
}
