import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Bus, Consumer, Handler, Message } from './bus.ts';
import { retry } from './retry.ts';

/** Past this, a producer waits for the slowest group. A topic that no group reads drops its oldest messages. */
const MAX_QUEUED_BYTES = 8 << 20;
const MAX_BATCH_BYTES = 1 << 20;

class Queue extends EventEmitter<{ change: [] }> {
  readonly messages: Message[] = [];
  bytes = 0;
  isRead = false;

  push(message: Message): void {
    this.messages.push(message);
    this.bytes += message.value.length;
    while (!this.isRead && this.bytes > MAX_QUEUED_BYTES) this.remove(1);
    this.emit('change');
  }

  peek(): Message[] {
    let count = 0;
    for (let bytes = 0; count < this.messages.length && bytes < MAX_BATCH_BYTES; count++) {
      bytes += this.messages[count].value.length;
    }
    return this.messages.slice(0, count);
  }

  remove(count: number): void {
    for (const { value } of this.messages.splice(0, count)) this.bytes -= value.length;
    this.emit('change');
  }
}

/** Holds a topic's messages until its first group comes. */
const NO_GROUP = '';

/** A bus within one process. A group has one consumer, which takes all that is queued before it stops. */
export class MemoryBus implements Bus {
  private readonly log: Logger;
  /** By topic, then by group. */
  private readonly queues = new Map<string, Map<string, Queue>>();
  private readonly followers = new Set<{ topics: readonly string[]; handler: Handler }>();

  constructor(log: Logger) {
    this.log = log;
  }

  async produce(messages: readonly Message[]): Promise<void> {
    for (const message of messages) {
      for (const queue of this.groupsOf(message.topic).values()) {
        while (queue.isRead && queue.bytes > MAX_QUEUED_BYTES) await once(queue, 'change');
        queue.push(message);
      }
    }
    for (const { topics, handler } of this.followers) {
      await handler(messages.filter(({ topic }) => topics.includes(topic)));
    }
  }

  consume(group: string, topic: string, handler: Handler): Consumer {
    const groups = this.groupsOf(topic);
    const queue = groups.get(group) ?? groups.get(NO_GROUP) ?? new Queue();
    groups.delete(NO_GROUP);
    groups.set(group, queue);
    queue.setMaxListeners(0).isRead = true;
    const stopping = new AbortController();
    const warn = (error: unknown): void => {
      this.log.warn({ group, err: error }, 'messages could not be handled');
    };
    const done = this.deliver(queue, handler, stopping.signal, warn).catch(warn);
    return {
      isRunning: true,
      async stop() {
        stopping.abort();
        queue.emit('change');
        await done;
        queue.isRead = false;
        queue.emit('change');
      },
    };
  }

  follow(topics: readonly string[], handler: Handler): Promise<Consumer> {
    const follower = { topics, handler };
    this.followers.add(follower);
    return Promise.resolve({ isRunning: true, stop: () => Promise.resolve(void this.followers.delete(follower)) });
  }

  ensureTopics(topics: readonly string[]): Promise<void> {
    for (const topic of topics) this.groupsOf(topic);
    return Promise.resolve();
  }

  listTopics(): Promise<string[]> {
    return Promise.resolve([...this.queues.keys()]);
  }

  lag(group: string, topic: string): Promise<number> {
    const groups = this.groupsOf(topic);
    return Promise.resolve((groups.get(group) ?? groups.get(NO_GROUP))?.messages.length ?? 0);
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private groupsOf(topic: string): Map<string, Queue> {
    const groups = this.queues.get(topic) ?? new Map([[NO_GROUP, new Queue()]]);
    this.queues.set(topic, groups);
    return groups;
  }

  private async deliver(
    queue: Queue,
    handler: Handler,
    stopping: AbortSignal,
    warn: (error: Error) => void,
  ): Promise<void> {
    while (queue.messages.length > 0 || !stopping.aborted) {
      if (queue.messages.length === 0) await once(queue, 'change');
      // Lets timers and sockets have their turn between batches.
      await nextTurn();
      const batch = queue.peek();
      if (batch.length > 0) await retry(() => handler(batch), stopping, warn);
      queue.remove(batch.length);
    }
  }
}
