import * as z from 'zod';
import { DEFAULT_API_ADDRESS } from '../api-client.ts';

const file = (description: string): z.ZodOptional<z.ZodString> => z.string().optional().describe(description);

export const kafkaSettings = z.object({
  kafkaBrokers: z.array(z.string()).optional().describe('host:port of each broker to start from'),
  kafkaTls: z.boolean().default(false).describe('use TLS; a CA file or a client certificate implies it'),
  kafkaCaFile: file("authority to trust, in place of the system's"),
  kafkaCertFile: file('client certificate, for mutual TLS'),
  kafkaKeyFile: file('its private key'),
  kafkaUsername: z.string().optional().describe('SASL user'),
  kafkaPasswordFile: file('its password'),
  kafkaMechanism: z
    .enum(['scram-sha-512', 'scram-sha-256', 'plain'])
    .default('scram-sha-512')
    .describe('SASL mechanism'),
  kafkaPartitions: z.int().min(1).max(1000).default(6).describe('of a new topic; the most replicas that can share it'),
  kafkaReplicas: z
    .int()
    .min(1)
    .max(9)
    .optional()
    .describe('copies of a new topic (default: 3, or with fewer brokers up, their own default)'),
  kafkaRetentionHours: z.int().min(1).max(8760).default(72).describe('how long a new topic keeps messages'),
});

export const databaseSettings = z.object({
  databaseUrl: z.string().optional().describe('postgres://user@host:5432/name'),
  databaseUrlFile: file('the same in a file, for a URL with a password'),
});

export const serverSettings = z.object({
  listen: z.string().describe('address of the gRPC API; beyond loopback it needs tokens and TLS'),
  tokensFile: file('tokens to accept: lines of a role (probe, reader, service, admin) and a token'),
  tlsCertFile: file("the API's certificate"),
  tlsKeyFile: file('its private key'),
});

export const callerSettings = z.object({
  tokenFile: file("this service's token for other services' APIs"),
  caFile: file("authority of their certificates, in place of the system's"),
});

export const catalogApiSettings = callerSettings.extend({
  catalogAddress: z.string().optional().describe(`the catalog's gRPC API, such as ${DEFAULT_API_ADDRESS}`),
});

export const exporterApiSettings = callerSettings.extend({
  exporterAddress: z.string().optional().describe("the exporter's gRPC API, which knows who has opted out"),
});

export const clusterKeySettings = z.object({
  clusterKeyFile: file("secret of 32 characters or more that signs batches between the cluster's services"),
});

export const sealingKeySettings = z.object({
  sealingKeyFile: file('P-256 public key or certificate that addresses are sealed to; without it, none are sent'),
});

export const addressKeySettings = z.object({
  addressKeyFile: file('P-256 private key that unseals addresses'),
});

export const probeSettings = z.object({
  probeId: z.string().optional().describe('the id under which this probe is registered'),
  probeKeyFile: file('its Ed25519 private key, from `flowsieve probes add`'),
});
