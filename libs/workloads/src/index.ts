export { Classifiers } from './classifiers.ts';
export { Namespace } from './namespace.ts';
export type { Subscription } from './objects.ts';
