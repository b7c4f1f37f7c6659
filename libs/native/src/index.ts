export { loadSystemLibrary, type Pointer } from './system-library.ts';
