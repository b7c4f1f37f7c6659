export type { Host } from './host.ts';
export type { Metrics } from './metrics.ts';
export { processSettings, runProcess } from './run-process.ts';
export { defineService, type Given, type Needs, type Resources, type ServiceDefinition } from './service.ts';
