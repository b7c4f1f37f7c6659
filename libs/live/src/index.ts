export { linkNetworks } from './link-networks.ts';
export { DEFAULT_BUFFER_MEGABYTES, MAX_BUFFER_MEGABYTES, openInterface } from './live-source.ts';
