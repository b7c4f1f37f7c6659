import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ConnectionOptions } from 'node:tls';
import { FlowsieveError } from '@flowsieve/errors';
import kafkajs, { type Admin, type Kafka, type Producer, type SASLOptions } from 'kafkajs';
import type { Logger } from 'pino';
import type { Bus, Consumer, Handler, Message } from '../bus.ts';
import { runsWithin } from '../runs-within.ts';
import { GroupMember } from './group-member.ts';
import { quietIdleTimers } from './quiet-timers.ts';

export interface KafkaOptions {
  brokers: string[];
  tls?: ConnectionOptions;
  sasl?: { mechanism: 'plain' | 'scram-sha-256' | 'scram-sha-512'; username: string; password: string };
  /** For the topics that this client has to create. Without `replicas`, the broker's default holds. */
  newTopics: { partitions: number; replicas?: number; retentionHours: number };
}

/** Kafka's limit of 1 MiB is on all that one request holds for a partition. */
const MAX_REQUEST_BYTES = 1_000_000;
const MESSAGE_OVERHEAD_BYTES = 512;
const HOUR_MILLISECONDS = 3_600_000;
const LEADER_POLL_MILLISECONDS = 100;
const LEADER_POLLS = 300;

/** The one module that knows kafkajs, which is no longer maintained. It connects when it is first used. */
export class KafkaBus implements Bus {
  private readonly options: KafkaOptions;
  private readonly log: Logger;
  private readonly kafka: Kafka;
  private readonly producer: Producer;
  private readonly admin: Admin;
  private isProducing = false;

  constructor(options: KafkaOptions, log: Logger) {
    quietIdleTimers();
    this.options = options;
    this.log = log;
    this.kafka = new kafkajs.Kafka({
      clientId: 'flowsieve',
      brokers: options.brokers,
      ssl: options.tls,
      sasl: options.sasl as SASLOptions | undefined,
      connectionTimeout: 10_000,
      // Callers try again, and say why.
      retry: { retries: 2 },
      logLevel: log.isLevelEnabled('debug') ? kafkajs.logLevel.INFO : kafkajs.logLevel.NOTHING,
      logCreator: () => (entry) => {
        log.debug({ kafkajs: entry.log }, entry.log.message);
      },
    });
    this.producer = this.kafka.producer({
      allowAutoTopicCreation: false,
      createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
    });
    this.admin = this.kafka.admin();
  }

  produce(messages: readonly Message[]): Promise<void> {
    return this.naming(async () => {
      if (messages.length === 0) return;
      if (!this.isProducing) await this.producer.connect();
      this.isProducing = true;
      for (const run of runsWithin(messages, MAX_REQUEST_BYTES, ({ value }) => value.length + MESSAGE_OVERHEAD_BYTES)) {
        const topicMessages = run.map(({ topic, value, headers }) => ({ topic, messages: [{ value, headers }] }));
        await this.producer.sendBatch({ topicMessages });
      }
    });
  }

  consume(group: string, topic: string, handler: Handler): Consumer {
    return new GroupMember(this.kafka, { group, topics: [topic], handler }, this.log);
  }

  follow(topics: readonly string[], handler: Handler): Promise<Consumer> {
    return this.administer(async (admin) => {
      const followFrom = [];
      for (const topic of topics) {
        for (const { partition, high } of await admin.fetchTopicOffsets(topic)) {
          followFrom.push({ topic, partition, offset: high });
        }
      }
      const group = `flowsieve.follower.${randomUUID()}`;
      return new GroupMember(this.kafka, { group, topics, handler, followFrom }, this.log);
    });
  }

  ensureTopics(topics: readonly string[]): Promise<void> {
    return this.administer(async (admin) => {
      const existing = new Set(await admin.listTopics());
      const missing = topics.filter((topic) => !existing.has(topic));
      if (missing.length === 0) return;
      const { partitions, replicas, retentionHours } = this.options.newTopics;
      const retention = retentionHours * HOUR_MILLISECONDS;
      const configEntries = Object.entries({
        'retention.ms': retention,
        // Kafka deletes whole segments, and by default closes one only after a week.
        'segment.ms': Math.ceil(retention / 8),
        // kafkajs reads only gzip, so one message in another codec would block its partition.
        'compression.type': 'uncompressed',
      }).map(([name, value]) => ({ name, value: String(value) }));
      await admin.createTopics({
        // kafkajs's own wait fails on KRaft, where a broker learns of a topic after its creation has returned.
        waitForLeaders: false,
        topics: missing.map((topic) => ({
          topic,
          numPartitions: partitions,
          replicationFactor: replicas,
          configEntries,
        })),
      });
      await this.waitForLeaders(missing);
    });
  }

  listTopics(): Promise<string[]> {
    return this.administer((admin) => admin.listTopics());
  }

  lag(groupId: string, topic: string): Promise<number> {
    return this.administer(async (admin) => {
      const [{ partitions }] = await admin.fetchOffsets({ groupId, topics: [topic] });
      const committed = new Map(partitions.map(({ partition, offset }) => [partition, Number(offset)]));
      return (await admin.fetchTopicOffsets(topic)).reduce(
        (sum, { partition, low, high }) => sum + Number(high) - Math.max(Number(low), committed.get(partition) ?? 0),
        0,
      );
    });
  }

  async close(): Promise<void> {
    await Promise.all([this.producer.disconnect(), this.admin.disconnect()]);
  }

  private async waitForLeaders(topics: string[]): Promise<void> {
    for (let poll = 0; poll < LEADER_POLLS; poll++) {
      const metadata = await this.admin.fetchTopicMetadata();
      const led = metadata.topics.filter(({ partitions }) => partitions.every(({ leader }) => leader >= 0));
      if (topics.every((topic) => led.some(({ name }) => name === topic))) return;
      await sleep(LEADER_POLL_MILLISECONDS);
    }
    throw new Error('new topics have no leader');
  }

  private administer<Result>(work: (admin: Admin) => Promise<Result>): Promise<Result> {
    return this.naming(async () => {
      await this.admin.connect();
      return work(this.admin);
    });
  }

  private async naming<Result>(work: () => Promise<Result>): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      const { message, errors } = error as Error & { errors?: Error[] };
      const cause = errors?.at(0)?.message ?? message;
      throw new FlowsieveError('unavailable', `Kafka at ${this.options.brokers.join(',')}: ${cause}`, error);
    }
  }
}
