export { DEFAULT_BUFFER_MEGABYTES, type LiveSource, MAX_BUFFER_MEGABYTES, openInterface } from './live-source.ts';
