import { flowExportSettings } from '@flowsieve/flow-export/settings';
import { sdnSettings } from '@flowsieve/sdn';
import { isTimeZone } from '@flowsieve/usage';
import * as z from 'zod';

export const settings = z.object({
  billingTimeZone: z
    .string()
    .refine(isTimeZone, 'expected a time zone like Europe/Berlin')
    .default('UTC')
    .describe('the zone whose days and months usage is summed by'),
  usageRetentionMonths: z
    .int()
    .min(1)
    .max(120)
    .default(6)
    .describe("how long after its end a month's usage, quality and loss are deleted"),
  nameSensitive: z.boolean().default(false).describe('store and export sensitive services under their own names'),
  ...flowExportSettings,
  exportWait: z.boolean().default(false).describe('hold usage back while --export-rate is too low, and drop no record'),
  ...sdnSettings,
});

export type Settings = z.output<typeof settings>;
