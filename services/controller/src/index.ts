import { defineService } from '@flowsieve/runtime';
import * as z from 'zod';

export const controller = defineService({
  description: 'controller',
  settings: z.object({}),
  needs: {},
  start: () => Promise.resolve(),
});
