import { defineService } from '@flowsieve/runtime';
import * as z from 'zod';

export const serviceClassifier = defineService({
  description: 'service-classifier',
  settings: z.object({}),
  needs: {},
  start: () => Promise.resolve(),
});
