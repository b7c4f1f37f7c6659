export { discover, type Grouping } from './discover.ts';
export type { Discovery, Group } from './group.ts';
export { discoveryFromMessage, discoveryToMessage } from './messages.ts';
export { isUnknown } from './unknown.ts';
