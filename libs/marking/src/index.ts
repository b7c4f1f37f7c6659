export { CaptureMarker, type MarkCounts } from './file/capture-marker.ts';
export { Journal } from './file/journal.ts';
export { tableName } from './nftables/commands.ts';
export { GatewayMarker } from './nftables/gateway-marker.ts';
export { openNftables } from './nftables/libnftables.ts';
export { MarkTable } from './nftables/mark-table.ts';
