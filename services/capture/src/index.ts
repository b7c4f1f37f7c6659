import { defineService } from '@flowsieve/runtime';
import * as z from 'zod';

export const capture = defineService({
  description: 'capture',
  settings: z.object({}),
  needs: {},
  start: () => Promise.resolve(),
});
