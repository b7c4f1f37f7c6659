export { DEFAULT_BUFFER_MEGABYTES, MAX_BUFFER_MEGABYTES, openInterface } from './live-source.ts';
