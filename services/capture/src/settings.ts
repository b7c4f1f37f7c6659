import { homedir } from 'node:os';
import { join } from 'node:path';
import { sflowSettings } from '@flowsieve/flow-export/settings';
import { DEFAULT_MAX_FLOWS, MAX_FLOWS_LIMIT } from '@flowsieve/flows';
import { DEFAULT_BUFFER_MEGABYTES, MAX_BUFFER_MEGABYTES } from '@flowsieve/live';
import * as z from 'zod';
import { markingSettings } from './marking.ts';

/** Ample for one home, and it bounds a gateway's memory under a flood. */
export const GATEWAY_MAX_FLOWS = 32_768;
/** A mirror port is at full rate from the first packet, when the probe's code is not yet optimised. */
export const MIRROR_BUFFER_MEGABYTES = 256;
const SHARD = /^([1-9]\d{0,3})\/([1-9]\d{0,3})$/;
const list = (description: string): z.ZodDefault<z.ZodArray<z.ZodString>> =>
  z.array(z.string()).default([]).describe(description);
const flag = (description: string): z.ZodDefault<z.ZodBoolean> => z.boolean().default(false).describe(description);

export const settings = z.object({
  interface: z.string().optional().describe('network interface to capture from'),
  file: z.string().optional().describe('capture file or pipe to read; - is standard input'),
  paced: flag('play the file at its own pace, as traffic of the present'),
  loop: flag('play the file again and again, and count it each time'),
  bufferMegabytes: z
    .int()
    .min(1)
    .max(MAX_BUFFER_MEGABYTES)
    .optional()
    .describe(
      `the kernel's buffer for --interface (default: ${DEFAULT_BUFFER_MEGABYTES}, or ${MIRROR_BUFFER_MEGABYTES} with several subscribers)`,
    ),
  subscriberBy: z
    .enum(['probe', 'vlan', 'pppoe', 'prefix', 'file'])
    .optional()
    .describe('what tells subscribers apart; without it, the probe is one unless one of the next two is given'),
  subscriberPrefixes: list('address pools, each NAME=PREFIX[/SIZE]; a subscriber has one IPv4 address or a /56'),
  subscriberFile: z
    .string()
    .optional()
    .describe('CSV file that maps traffic to subscribers; read again when it changes'),
  home: list("the home side's public prefixes; private ranges and subscribers' addresses always count"),
  shard: z
    .string()
    .regex(SHARD, 'expected this probe and the number of probes, such as 2/4')
    .default('1/1')
    .describe("this probe's share of the subscribers, where several see one mirror"),
  intervalSeconds: z.int().min(1).max(3600).default(60).describe('how often a long flow reports its counts'),
  maxFlows: z
    .int()
    .min(1000)
    .max(MAX_FLOWS_LIMIT)
    .optional()
    .describe(`flows that are tracked at once (default: ${DEFAULT_MAX_FLOWS}, or ${GATEWAY_MAX_FLOWS} with --mark)`),
  sampleShare: z
    .number()
    .min(0)
    .max(1)
    .default(0.05)
    .describe('share of rule-labelled flows that keep their matrices, to check and to train the models'),
  quality: z.boolean().default(true).describe('measure delay, loss, jitter and throughput'),
  hideNames: flag('read no DNS answer, server name or HTTP host, as if all were encrypted'),
  sendPackets: flag("put each flow's first packets into Kafka whole, as the paper's models need"),
  stateDir: z.string().optional().describe('for what must outlast a restart (default: ~/.local/state/flowsieve)'),
  outboxMegabytes: z.int().min(4).max(1_000_000).default(64).describe('reports to keep while Kafka is away'),
  ...markingSettings.shape,
  ...sflowSettings,
  nameSensitive: flag('export sensitive services under their own names'),
});
export type Settings = z.output<typeof settings>;

export function subscriberMode(given: Settings): NonNullable<Settings['subscriberBy']> {
  return (
    given.subscriberBy ?? (given.subscriberFile ? 'file' : given.subscriberPrefixes.length > 0 ? 'prefix' : 'probe')
  );
}

/** Follows the XDG base directory specification. */
export function stateDirectory({ stateDir }: Pick<Settings, 'stateDir'>): string {
  return stateDir ?? join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'flowsieve');
}
