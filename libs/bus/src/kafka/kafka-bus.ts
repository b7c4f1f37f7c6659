import { randomUUID } from 'node:crypto';
import kafkajs, { type Admin, type Producer } from 'kafkajs';
import type { Logger } from 'pino';
import type { Bus, Consumer, Handler, Message } from '../bus.ts';
import { retry } from '../retry.ts';
import { runsWithin } from '../runs-within.ts';
import { GroupMember } from './group-member.ts';
import type { Access } from './link.ts';
import { RenewedClient } from './renewed-client.ts';

export interface KafkaOptions extends Access {
  /** For the topics that this client has to create. Without `replicas`, three, or with fewer brokers their default. */
  newTopics: { partitions: number; replicas?: number; retentionHours: number };
}

export type { Access };

/** Kafka's limit of 1 MiB is on all that one request holds for a partition. */
const MAX_REQUEST_BYTES = 1_000_000;
const MESSAGE_OVERHEAD_BYTES = 512;
const HOUR_MILLISECONDS = 3_600_000;
const USUAL_REPLICAS = 3;
const LEADER_MILLISECONDS = 20_000;

/** This folder is all that knows kafkajs, which is no longer maintained. The bus connects when it is first used. */
export class KafkaBus implements Bus {
  private readonly options: KafkaOptions;
  private readonly log: Logger;
  private readonly producer: RenewedClient<Producer>;
  private readonly admin: RenewedClient<Admin>;

  constructor(options: KafkaOptions, log: Logger) {
    this.options = options;
    this.log = log;
    this.producer = new RenewedClient(options, log, (kafka) =>
      kafka.producer({
        allowAutoTopicCreation: false,
        createPartitioner: kafkajs.Partitioners.DefaultPartitioner,
        // kafkajs's retry deals the messages out again, and then skips those of the brokers that had answered.
        retry: { retries: 0 },
      }),
    );
    this.admin = new RenewedClient(options, log, (kafka) => kafka.admin());
  }

  async produce(messages: readonly Message[]): Promise<void> {
    for (const run of runsWithin(messages, MAX_REQUEST_BYTES, ({ value }) => value.length + MESSAGE_OVERHEAD_BYTES)) {
      await this.producer.use((producer) =>
        producer.sendBatch({
          topicMessages: run.map(({ topic, value, headers }) => ({ topic, messages: [{ value, headers }] })),
        }),
      );
    }
  }

  consume(group: string, topic: string, handler: Handler): Consumer {
    return new GroupMember(this.options, { group, topics: [topic], handler }, this.log);
  }

  async follow(topics: readonly string[], handler: Handler): Promise<Consumer> {
    const followFrom = [];
    for (const topic of topics) {
      for (const { partition, high } of await this.admin.use((admin) => admin.fetchTopicOffsets(topic))) {
        followFrom.push({ topic, partition, offset: high });
      }
    }
    const group = `flowsieve.follower.${randomUUID()}`;
    return new GroupMember(this.options, { group, topics, handler, followFrom }, this.log);
  }

  ensureTopics(topics: readonly string[]): Promise<void> {
    return this.admin.use(async (admin) => {
      const existing = new Set(await admin.listTopics());
      const missing = [...new Set(topics)].filter((topic) => !existing.has(topic));
      if (missing.length === 0) return;
      const { partitions, replicas, retentionHours } = this.options.newTopics;
      const { brokers } = await admin.describeCluster();
      // Brokers that are away are not listed, but the default allows for them.
      const replicationFactor = replicas ?? (brokers.length >= USUAL_REPLICAS ? USUAL_REPLICAS : undefined);
      const configEntries = topicSettings(retentionHours * HOUR_MILLISECONDS);
      await admin.createTopics({
        // kafkajs's own wait fails on KRaft, where a broker learns of a topic after its creation has returned.
        waitForLeaders: false,
        topics: missing.map((topic) => ({ topic, numPartitions: partitions, replicationFactor, configEntries })),
      });
      await waitForLeaders(admin, missing);
    });
  }

  listTopics(): Promise<string[]> {
    return this.admin.use((admin) => admin.listTopics());
  }

  lag(groupId: string, topic: string): Promise<number> {
    return this.admin.use(async (admin) => {
      const ends = await admin.fetchTopicOffsets(topic);
      const [{ partitions }] = await admin.fetchOffsets({ groupId, topics: [topic] });
      const committed = new Map(partitions.map(({ partition, offset }) => [partition, Number(offset)]));
      return ends.reduce(
        (sum, { partition, low, high }) =>
          sum + Math.max(0, Number(high) - Math.max(Number(low), committed.get(partition) ?? 0)),
        0,
      );
    });
  }

  close(): Promise<void> {
    this.producer.close();
    this.admin.close();
    return Promise.resolve();
  }
}

function topicSettings(retentionMilliseconds: number): { name: string; value: string }[] {
  return Object.entries({
    'retention.ms': retentionMilliseconds,
    // Kafka deletes whole segments, and by default closes one only after a week.
    'segment.ms': Math.ceil(retentionMilliseconds / 8),
    // kafkajs reads only gzip, so one message in another codec would block its partition.
    'compression.type': 'uncompressed',
    // A gateway's clock may be far off. Kafka would refuse its messages, or delete them at once.
    'message.timestamp.type': 'LogAppendTime',
  }).map(([name, value]) => ({ name, value: String(value) }));
}

/** The metadata names a leader before it has opened its log. One that gives offsets is ready. */
async function waitForLeaders(admin: Admin, topics: string[]): Promise<void> {
  const patience = AbortSignal.timeout(LEADER_MILLISECONDS);
  for (const topic of topics) {
    await retry(
      () => admin.fetchTopicOffsets(topic),
      patience,
      () => undefined,
    );
  }
}
