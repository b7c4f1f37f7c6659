import type { Bus } from '@flowsieve/bus';
import { FlowsieveError, readSecret } from '@flowsieve/errors';
import { isLoopback, parseEndpoint } from '@flowsieve/rpc';
import type { Host } from '@flowsieve/runtime';
import type * as z from 'zod';
import type { kafkaSettings } from './resource-settings.ts';
import { missingSetting } from './settings-options.ts';

export async function openKafka(
  brokers: string[],
  settings: z.output<typeof kafkaSettings>,
  log: Host['log'],
): Promise<Bus> {
  const { kafkaUsername: username, kafkaMechanism: mechanism } = settings;
  const [ca, cert, key, password] = await Promise.all(
    [settings.kafkaCaFile, settings.kafkaCertFile, settings.kafkaKeyFile, settings.kafkaPasswordFile].map(
      async (path) => path && readSecret(path, String),
    ),
  );
  if (!cert !== !key) throw missingSetting(cert ? 'kafkaKeyFile' : 'kafkaCertFile');
  if (!username !== !password) throw missingSetting(username ? 'kafkaPasswordFile' : 'kafkaUsername');
  const tls = settings.kafkaTls || ca || cert ? { ca, cert, key } : undefined;
  const isLocal = brokers.map(parseEndpoint).every(isLoopback);
  if (username && mechanism === 'plain' && !tls && !isLocal) {
    throw new FlowsieveError(
      'bad-usage',
      '--kafka-mechanism plain would send the password in the clear: add --kafka-tls',
    );
  }
  const { KafkaBus } = await import('@flowsieve/bus/kafka');
  const newTopics = {
    partitions: settings.kafkaPartitions,
    replicas: settings.kafkaReplicas,
    retentionHours: settings.kafkaRetentionHours,
  };
  const sasl = username && password ? { mechanism, username, password } : undefined;
  return new KafkaBus({ brokers, tls, sasl, newTopics }, log);
}
