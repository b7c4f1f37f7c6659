import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Consumer as KafkaConsumer, EachBatchPayload, KafkaMessage, TopicPartitionOffset } from 'kafkajs';
import type { Logger } from 'pino';
import type { Consumer, Handler, Message } from '../bus.ts';
import { handleUntilDone, retry } from '../retry.ts';
import { Serial } from '../serial.ts';
import { type Access, Link } from './link.ts';

/** A commit for each batch would add a round trip to every verdict. A crash repeats at most this much work. */
const COMMIT_MILLISECONDS = 500;
const HEARTBEAT_MILLISECONDS = 2000;
/** How long a killed member's partitions lie idle. */
const SESSION_MILLISECONDS = 8000;
/** How long the broker holds a fetch that finds nothing. Longer is cheaper when idle, but delays a stop. */
const FETCH_WAIT_MILLISECONDS = 3000;
/** For the last commit and the leaving of the group, which a broker that is away must not hold up. */
const LEAVE_MILLISECONDS = FETCH_WAIT_MILLISECONDS + 3000;
/** After longer away, another member may have got much further. */
const KEPT_POSITION_MILLISECONDS = 60_000;
const REBALANCE_MILLISECONDS = 30_000;
/** kafkajs can stall without an error. A member that has had no heartbeat for longer than a rebalance starts anew. */
const STALL_MILLISECONDS = REBALANCE_MILLISECONDS + 10_000;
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
  private readonly access: Access;
  private readonly membership: Membership;
  private readonly log: Logger;
  private readonly stopping = new AbortController();
  private readonly done: Promise<void>;
  /** The next offset of each partition that this member has handled, and when it got there. */
  private readonly handled = new Map<string, TopicPartitionOffset & { at: number }>();
  private nextCall: { messages: Message[]; result: Promise<void> } | undefined;
  private readonly calls = new Serial();
  /** Set from joining the group until the session's end. */
  private joined: KafkaConsumer | undefined;
  private commitTimer: NodeJS.Timeout | undefined;

  constructor(access: Access, membership: Membership, log: Logger) {
    this.access = access;
    this.membership = membership;
    this.log = log.child({ group: membership.group });
    for (const position of membership.followFrom ?? []) this.advance(position);
    this.done = retry(
      () => this.runSession(),
      this.stopping.signal,
      ({ message }) => {
        // kafkajs drops the broker's reason for this one.
        const hint = message.includes('group coordinator') ? "; if it lasts, check the group's ACL" : '';
        this.log.warn({ cause: message + hint }, 'not consuming; will try again');
      },
    ).catch(() => undefined);
  }

  get isRunning(): boolean {
    return this.joined !== undefined;
  }

  stop(): Promise<void> {
    this.stopping.abort();
    return this.done;
  }

  /** Returns when stopped, and throws when kafkajs gives up. */
  private async runSession(): Promise<void> {
    const { signal } = this.stopping;
    const link = new Link(this.access, this.log);
    const consumer = this.createConsumer(link);
    let end!: (cause: unknown) => void;
    const ended = new Promise((resolve) => (end = resolve));
    signal.addEventListener('abort', end);
    consumer.on(consumer.events.CRASH, ({ payload }) => {
      end(payload.error);
    });
    const stall = setTimeout(end, STALL_MILLISECONDS, new Error('the group has not answered'));
    for (const event of [consumer.events.GROUP_JOIN, consumer.events.HEARTBEAT]) {
      consumer.on(event, () => stall.refresh());
    }
    const joining = this.join(consumer).catch(end);
    const cause = await ended;
    clearTimeout(stall);
    signal.removeEventListener('abort', end);
    await this.calls.run(() => nextTurn());
    if (!signal.aborted) link.cut();
    await Promise.race([
      joining.then(() => this.leave(consumer)),
      sleep(LEAVE_MILLISECONDS, undefined, { ref: false }),
    ]);
    this.joined = undefined;
    this.cancelCommit();
    link.cut();
    if (!signal.aborted) throw cause;
  }

  private async leave(consumer: KafkaConsumer): Promise<void> {
    if (this.stopping.signal.aborted) await this.commit();
    await consumer.disconnect().catch(() => undefined);
  }

  private createConsumer({ kafka }: Link): KafkaConsumer {
    const consumer = kafka.consumer({
      groupId: this.membership.group,
      allowAutoTopicCreation: false,
      heartbeatInterval: HEARTBEAT_MILLISECONDS,
      sessionTimeout: SESSION_MILLISECONDS,
      rebalanceTimeout: REBALANCE_MILLISECONDS,
      maxWaitTimeInMs: FETCH_WAIT_MILLISECONDS,
      maxBytes: MAX_FETCH_BYTES,
      retry: { retries: 4, restartOnFailure: () => Promise.resolve(false) },
    });
    consumer.on(consumer.events.REBALANCING, () => void this.commit());
    consumer.on(consumer.events.GROUP_JOIN, ({ payload }) => {
      this.joined = consumer;
      if (!this.membership.followFrom) this.keepPositions(payload.memberAssignment);
      for (const position of this.handled.values()) consumer.seek(position);
      this.commitSoon();
    });
    return consumer;
  }

  /** A member so busy that it lost its place could not commit. Starting from the commits, it would never get on. */
  private keepPositions(assigned: Partial<Record<string, number[]>>): void {
    for (const [key, { topic, partition, at }] of this.handled) {
      const isRecent = performance.now() - at < KEPT_POSITION_MILLISECONDS;
      if (!isRecent || !assigned[topic]?.includes(partition)) this.handled.delete(key);
    }
  }

  private async join(consumer: KafkaConsumer): Promise<void> {
    await consumer.connect();
    await consumer.subscribe({ topics: [...this.membership.topics], fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      eachBatchAutoResolve: false,
      partitionsConsumedConcurrently: PARTITIONS_AT_ONCE,
      eachBatch: (payload) => this.takeBatch(payload),
    });
  }

  private async takeBatch(payload: EachBatchPayload): Promise<void> {
    const { batch } = payload;
    const { topic, partition } = batch;
    if (this.stopping.signal.aborted) {
      payload.pause();
      return;
    }
    // A slow handler must not cost the membership. kafkajs meets a failed heartbeat again after the batch.
    const heartbeats = setInterval(() => void payload.heartbeat().catch(() => undefined), HEARTBEAT_MILLISECONDS);
    try {
      await this.handleTogether(batch.messages.map((message) => messageOf(topic, message)));
    } finally {
      clearInterval(heartbeats);
    }
    payload.resolveOffset(batch.lastOffset());
    this.advance({ topic, partition, offset: String(BigInt(batch.lastOffset()) + 1n) });
    this.commitSoon();
  }

  /** Joins the messages to those of the other partitions that wait for the handler. */
  private handleTogether(messages: Message[]): Promise<void> {
    if (!this.nextCall) {
      const waiting: Message[] = [];
      const result = this.calls.run(async () => {
        await nextTurn();
        this.nextCall = undefined;
        await handleUntilDone(this.membership.handler, waiting, this.stopping.signal, this.log);
      });
      this.nextCall = { messages: waiting, result };
    }
    for (const message of messages) this.nextCall.messages.push(message);
    return this.nextCall.result;
  }

  private advance(position: TopicPartitionOffset): void {
    this.handled.set(`${position.topic}/${position.partition}`, { ...position, at: performance.now() });
  }

  private commitSoon(): void {
    if (this.joined) this.commitTimer ??= setTimeout(() => void this.commit(), COMMIT_MILLISECONDS);
  }

  private cancelCommit(): void {
    clearTimeout(this.commitTimer);
    this.commitTimer = undefined;
  }

  /** A failed commit loses nothing: at worst the messages come again. */
  private async commit(): Promise<void> {
    this.cancelCommit();
    if (this.membership.followFrom || this.handled.size === 0) return;
    try {
      await this.joined?.commitOffsets([...this.handled.values()]);
    } catch (error) {
      this.log.debug({ cause: (error as Error).message }, 'offsets were not committed');
      this.commitSoon();
    }
  }
}

function messageOf(topic: string, { value, headers = {} }: KafkaMessage): Message {
  const message: Message = { topic, value: value ?? Buffer.alloc(0) };
  const entries = Object.entries(headers);
  if (entries.length > 0) message.headers = Object.fromEntries(entries.map(([name, text]) => [name, String(text)]));
  return message;
}
