export type { UsageBatch } from './ingest.ts';
export { Evidence, LOSS, TROUBLES } from './ledgers.ts';
export { checkTimeZone } from './period.ts';
export type { Tally } from './tally.ts';
export { UsageStore } from './usage-store.ts';
