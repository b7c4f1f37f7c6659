import { defineService } from '@flowsieve/runtime';
import * as z from 'zod';

export const applicationClassifier = defineService({
  description: 'application-classifier',
  settings: z.object({}),
  needs: {},
  start: () => Promise.resolve(),
});
