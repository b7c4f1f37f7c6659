import { defineService } from '@flowsieve/runtime';
import * as z from 'zod';

export const exporter = defineService({
  description: 'exporter',
  settings: z.object({}),
  needs: {},
  start: () => Promise.resolve(),
});
