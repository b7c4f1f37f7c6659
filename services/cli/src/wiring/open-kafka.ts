import type { Bus } from '@flowsieve/bus';
import type { Access } from '@flowsieve/bus/kafka';
import { FlowsieveError, readSecret } from '@flowsieve/errors';
import { isLoopback, parseEndpoint } from '@flowsieve/rpc';
import type { Host } from '@flowsieve/runtime';
import type * as z from 'zod';
import type { kafkaSettings } from './resource-settings.ts';
import { missingSetting } from './settings-options.ts';

type Settings = z.output<typeof kafkaSettings>;

/** Kafka's operators renew certificates and passwords under a running pod. */
const REREAD_MILLISECONDS = 10_000;

export async function openKafka(brokers: string[], settings: Settings, log: Host['log']): Promise<Bus> {
  const newTopics = {
    partitions: settings.kafkaPartitions,
    replicas: settings.kafkaReplicas,
    retentionHours: settings.kafkaRetentionHours,
  };
  const options = { ...(await readAccess(brokers, settings)), newTopics };
  const reread = async (): Promise<void> => {
    try {
      Object.assign(options, await readAccess(brokers, settings));
    } catch (error) {
      log.warn({ cause: (error as Error).message }, "could not read Kafka's credentials again; the last ones hold");
    }
  };
  setInterval(() => void reread(), REREAD_MILLISECONDS).unref();
  const { KafkaBus } = await import('@flowsieve/bus/kafka');
  return new KafkaBus(options, log);
}

async function readAccess(brokers: string[], settings: Settings): Promise<Access> {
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
  return { brokers, tls, sasl: username && password ? { mechanism, username, password } : undefined };
}
