export { Classifiers } from './classifiers.ts';
export { Namespace } from './namespace.ts';
