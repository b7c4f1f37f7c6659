import { defineService } from '@flowsieve/runtime';
import * as z from 'zod';

export const catalogService = defineService({
  description: 'catalog',
  settings: z.object({}),
  needs: {},
  start: () => Promise.resolve(),
});
