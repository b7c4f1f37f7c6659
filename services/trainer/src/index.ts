import { defineService } from '@flowsieve/runtime';
import * as z from 'zod';

export const trainer = defineService({
  description: 'trainer',
  settings: z.object({}),
  needs: {},
  start: () => Promise.resolve(),
});
