export type { Bus, Consumer, Handler, Message } from './bus.ts';
export { MemoryBus } from './memory-bus.ts';
export { retry } from './retry.ts';
export { runsWithin } from './runs-within.ts';
export { Serial } from './serial.ts';
