import { backendSettings } from '@flowsieve/serving';
import * as z from 'zod';

export const trainerSettings = z.object({
  trainEveryHours: z.number().positive().max(8760).default(24).describe('hours between scheduled training runs'),
  trainCheckSeconds: z
    .number()
    .min(0.1)
    .max(86_400)
    .default(600)
    .describe('how often the trainer asks whether a run is due'),
  trainMinFlows: z
    .int()
    .min(10)
    .default(200)
    .describe('new rule-labelled flows that a scheduled run or an accuracy check needs'),
  trainOnDropPoints: z
    .number()
    .positive()
    .max(100)
    .default(5)
    .describe('fall in the percentage of flows right that starts a run'),
  trainSamples: z
    .int()
    .min(1)
    .max(1e9)
    .optional()
    .describe('matrices that the service model sees in a run, in place of a number that suits the data'),
  trainingFlows: z.int().min(100).max(500_000).default(50_000).describe('the most flows that the trainer keeps'),
  trainingRetentionDays: z.number().positive().max(365).default(30).describe('how long the trainer keeps a flow'),
  learnSensitive: z
    .boolean()
    .default(false)
    .describe("keep and learn from sensitive services' flows too, which stores their labels by subscriber"),
  autoPromote: z.boolean().default(true).describe('put a better model set to use, and not only store it'),
  backend: backendSettings.shape.backend,
});

export type TrainerSettings = z.output<typeof trainerSettings>;
