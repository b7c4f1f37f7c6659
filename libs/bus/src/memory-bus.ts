import { EventEmitter, once } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Bus, Consumer, Handler, Message } from './bus.ts';
import { handleUntilDone } from './retry.ts';

/** Past this, a producer waits for the slowest group. A queue that no group reads drops its oldest messages. */
const MAX_QUEUED_BYTES = 8 << 20;
const MAX_BATCH_BYTES = 1 << 20;

class Queue extends EventEmitter<{ change: [] }> {
  readonly messages: Message[] = [];
  /** Taken, and not yet handled. */
  inHand = 0;
  /** How many consumers a producer waits for. */
  members = 0;
  private bytes = 0;

  constructor() {
    super();
    this.setMaxListeners(0);
  }

  get isFull(): boolean {
    return this.bytes > MAX_QUEUED_BYTES;
  }

  push(message: Message): void {
    this.messages.push(message);
    this.bytes += message.value.length;
    while (this.members === 0 && this.isFull) this.take();
    this.emit('change');
  }

  take(): Message[] {
    let count = 0;
    let bytes = 0;
    while (count < this.messages.length && bytes < MAX_BATCH_BYTES) bytes += this.messages[count++].value.length;
    this.bytes -= bytes;
    this.emit('change');
    return this.messages.splice(0, count);
  }
}

/** Holds a topic's messages until its first group comes. */
const NO_GROUP = '';

/** A bus within one process. A consumer takes all that is queued before it stops, since nothing outlasts the process. */
export class MemoryBus implements Bus {
  private readonly log: Logger;
  /** By topic, then by group. */
  private readonly queues = new Map<string, Map<string, Queue>>();
  private readonly followers = new Map<Queue, readonly string[]>();

  constructor(log: Logger) {
    this.log = log;
  }

  async produce(messages: readonly Message[]): Promise<void> {
    for (const message of messages) {
      for (const queue of [...this.groupsOf(message.topic).values()]) {
        while (queue.members > 0 && queue.isFull) await once(queue, 'change');
        queue.push(message);
      }
      for (const [queue, topics] of this.followers) if (topics.includes(message.topic)) queue.push(message);
    }
  }

  consume(group: string, topic: string, handler: Handler): Consumer {
    const groups = this.groupsOf(topic);
    const queue = groups.get(group) ?? groups.get(NO_GROUP) ?? new Queue();
    groups.delete(NO_GROUP);
    groups.set(group, queue);
    queue.members++;
    return read(queue, handler, this.log.child({ group }), () => queue.members--);
  }

  follow(topics: readonly string[], handler: Handler): Promise<Consumer> {
    const queue = new Queue();
    this.followers.set(queue, topics);
    return Promise.resolve(read(queue, handler, this.log, () => this.followers.delete(queue)));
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
    const queue = groups.get(group) ?? groups.get(NO_GROUP);
    return Promise.resolve(queue ? queue.messages.length + queue.inHand : 0);
  }

  /** Waits until every running consumer has handled all that there is. */
  async settled(): Promise<void> {
    for (;;) {
      const queues = [...this.queues.values()].flatMap((groups) => [...groups.values()]);
      const busy = queues.find(({ members, messages, inHand }) => members > 0 && messages.length + inHand > 0);
      if (!busy) return;
      await once(busy, 'change');
    }
  }

  close(): Promise<void> {
    return Promise.resolve();
  }

  private groupsOf(topic: string): Map<string, Queue> {
    const groups = this.queues.get(topic) ?? new Map([[NO_GROUP, new Queue()]]);
    this.queues.set(topic, groups);
    return groups;
  }
}

function read(queue: Queue, handler: Handler, log: Logger, leave: () => void): Consumer {
  const stopping = new AbortController();
  const done = deliver(queue, handler, stopping.signal, log).then(() => {
    leave();
    queue.emit('change');
  });
  return {
    isRunning: true,
    stop() {
      stopping.abort();
      queue.emit('change');
      return done;
    },
  };
}

async function deliver(queue: Queue, handler: Handler, stopping: AbortSignal, log: Logger): Promise<void> {
  while (queue.messages.length > 0 || !stopping.aborted) {
    if (queue.messages.length === 0) await once(queue, 'change');
    // Lets timers and sockets have their turn between batches.
    await nextTurn();
    if (queue.messages.length === 0) continue;
    const batch = queue.take();
    queue.inHand += batch.length;
    try {
      await handleUntilDone(handler, batch, stopping, log);
    } catch {
      for (const message of batch) queue.push(message);
      log.warn({ messages: queue.messages.length }, 'stopped with messages that could not be handled');
      return;
    } finally {
      queue.inHand -= batch.length;
      queue.emit('change');
    }
  }
}
