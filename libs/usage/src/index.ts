export type { Entry } from './entries.ts';
export { Evidence, FIRST_MEASURE, TROUBLES } from './ledgers.ts';
export { isTimeZone } from './period.ts';
export type { Tally } from './tally.ts';
export { UsageStore } from './usage-store.ts';
