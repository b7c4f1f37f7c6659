import { buildDashboard } from './layout.ts';
import { models } from './models.ts';
import { pipeline } from './pipeline.ts';
import { quality } from './quality.ts';
import { traffic } from './traffic.ts';

export const dashboards = Object.entries({ traffic, quality, models, pipeline }).map(([name, board]) => ({
  name,
  dashboard: buildDashboard(name, board),
}));
