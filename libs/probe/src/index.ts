export { Outbox } from './outbox/outbox.ts';
export { Publisher } from './outbox/publisher.ts';
export { Spool } from './outbox/spool.ts';
export { circuitPlan, PROBE_PLAN } from './subscribers/circuit-plans.ts';
export { readMapping } from './subscribers/mapping-file.ts';
export { MappingPlan } from './subscribers/mapping-plan.ts';
export { poolPlan } from './subscribers/pool-plan.ts';
