import { z } from 'zod';
import { parseAssignment } from './switch-address.ts';

const assignment = z
  .string()
  .refine(parseAssignment, 'expected SUBSCRIBER=tcp:HOST:PORT, SUBSCRIBER=ssl:HOST:PORT or SUBSCRIBER=unix:PATH');
const queue = z.string().regex(/^[^=]+=\d{1,9}$/, 'expected SERVICE=QUEUE, such as calls=1');

/** To spread into a service's settings. */
export const sdnSettings = {
  openflow: z
    .array(assignment)
    .default([])
    .describe('SUBSCRIBER=tcp:HOST:PORT: the switch for a subscriber or a scope'),
  openflowTable: z.int().min(0).max(254).default(0).describe('the table that takes the rules'),
  openflowQueue: z.array(queue).default([]).describe("SERVICE=QUEUE: the queue for a service's packets"),
  openflowKeepDscp: z.boolean().default(false).describe('set queues only'),
  openflowIdleSeconds: z.int().min(1).max(300).default(120).describe('how long a rule lasts without a packet'),
  openflowMaxRules: z.int().min(2).max(1_000_000).default(20_000).describe('rules on each switch, two for each flow'),
  openflowCaFile: z.string().optional().describe('PEM file that vouches for ssl: switches'),
  openflowCertFile: z.string().optional().describe('PEM certificate to show to ssl: switches'),
  openflowKeyFile: z.string().optional().describe("that certificate's key"),
};

export type SdnSettings = z.infer<z.ZodObject<typeof sdnSettings>>;
