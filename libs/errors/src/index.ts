export { FlowsieveError } from './error.ts';
export { namingFile, parseFile } from './files.ts';
