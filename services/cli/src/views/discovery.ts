import type { Discovery } from '@flowsieve/discovery';
import { byteSize, percent, textTable } from '@flowsieve/export';

const SHOWN_PACKETS = 5;

export function discoveryText({ unknown_flows, unknown_bytes, groups }: Discovery): string {
  const grouped = groups.reduce((sum, { flows }) => sum + flows, 0);
  const total = `${unknown_flows} unknown flows, ${byteSize(unknown_bytes)}`;
  if (groups.length === 0) return `${total}. No ten of them look alike.\n`;
  const hasNames = groups.some(({ server_names }) => server_names.length > 0);
  const header = ['GROUP', 'FLOWS', 'BYTES', 'SUBSCRIBERS', 'UP', 'TYPICAL FLOW', 'FIRST PACKETS', 'NEAREST SERVICE'];
  const rows = groups.map(({ id, flows, bytes, subscribers, shape, nearest_service, nearest_share, server_names }) => [
    id,
    flows,
    byteSize(bytes),
    subscribers,
    percent(shape.upload_share, 0),
    `${shape.transport} ${byteSize(shape.flow_bytes)} ${shape.flow_seconds.toFixed(1)} s`,
    shape.packet_sizes.slice(0, SHOWN_PACKETS).join(' '),
    nearest_service === null ? '-' : `${nearest_service} ${percent(nearest_share, 0)}`,
    ...(hasNames ? [server_names.join(' ')] : []),
  ]);
  const table = textTable([hasNames ? [...header, 'SERVER NAMES'] : header, ...rows], 'lrrrrllll');
  return `${table}\n${total}, of which ${grouped} are in a group. A negative size is from the server.\n`;
}
