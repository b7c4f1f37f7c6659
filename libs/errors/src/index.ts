export { type ErrorCode, FlowsieveError } from './error.ts';
export { namingFile, parseFile, readSecret } from './files.ts';
