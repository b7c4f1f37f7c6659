import { z } from 'zod';
import { COLLECTOR_FORM, isCollector } from './collector.ts';
import { DEFAULT_SAMPLING, MAX_EXPORT_RATE, MAX_SAMPLING, SERVICE_EXPORT_RATE } from './limits.ts';

const collectors = z.array(z.string().refine(isCollector, `expected ${COLLECTOR_FORM}`)).default([]);

/** Each of these two is to spread into a service's settings. */
export const flowExportSettings = {
  ipfix: collectors.describe('HOST:PORT of an IPFIX collector'),
  netflow: collectors.describe('HOST:PORT of a NetFlow v9 collector'),
  observationDomain: z.uint32().default(1).describe("IPFIX's observation domain, and NetFlow's source id"),
  exportRate: z
    .int()
    .min(1)
    .max(MAX_EXPORT_RATE)
    .default(SERVICE_EXPORT_RATE)
    .describe('datagrams a second to each collector, at most'),
};

export const sflowSettings = {
  sflow: collectors.describe('HOST:PORT of an sFlow v5 collector'),
  sflowSampling: z.int().min(1).max(MAX_SAMPLING).default(DEFAULT_SAMPLING).describe('samples one packet in this many'),
};

export type FlowExportSettings = z.infer<z.ZodObject<typeof flowExportSettings>>;
export type SflowSettings = z.infer<z.ZodObject<typeof sflowSettings>>;
