import { createHash } from 'node:crypto';
import { type FlowReport, isFromServer, packetSize } from '@flowsieve/flows';
import { groupBy } from '@flowsieve/training';
import type { Group } from './group.ts';

const ID_CHARACTERS = 8;
const SHOWN_PACKETS = 12;
const SHOWN_NAMES = 3;

/** The most typical report comes first. `services` has the likeliest of each. */
export function describeGroup(reports: readonly FlowReport[], services: readonly (string | null)[]): Group {
  const [{ isUdp, packets }] = reports[0].windows;
  const bytes = totalBytes(reports);
  const nearest = commonest(services).at(0);
  return {
    id: idOf(reports),
    flows: reports.length,
    bytes,
    subscribers: new Set(reports.map(({ subscriber }) => subscriber)).size,
    shape: {
      transport: isUdp ? 'udp' : 'tcp',
      flow_bytes: median(reports.map((report) => totalBytes([report]))),
      flow_seconds: median(reports.map(({ start, end }) => (end - start) / 1e6)),
      upload_share: reports.reduce((sum, { bytesUp }) => sum + bytesUp, 0) / Math.max(1, bytes),
      packet_sizes: packets.slice(0, SHOWN_PACKETS).map((each) => (isFromServer(each) ? -1 : 1) * packetSize(each)),
    },
    nearest_service: nearest?.[0] ?? null,
    nearest_share: (nearest?.length ?? 0) / reports.length,
    server_names: commonest(reports.map(({ serverName }) => serverName))
      .slice(0, SHOWN_NAMES)
      .map(([name]) => name),
  };
}

export function totalBytes(reports: readonly FlowReport[]): number {
  return reports.reduce((sum, { bytesUp, bytesDown }) => sum + bytesUp + bytesDown, 0);
}

/** Made from the members, so that an id from an earlier list can never accept other flows. */
function idOf(reports: readonly FlowReport[]): string {
  const members = reports.map(({ subscriber, start }) => `${subscriber ?? ''} ${start}`).sort();
  return createHash('sha256').update(members.join('\n')).digest('hex').slice(0, ID_CHARACTERS);
}

function commonest(values: readonly (string | null)[]): string[][] {
  const present = values.filter((value) => value !== null);
  return [...groupBy(present, (value) => value).values()].sort((a, b) => b.length - a.length);
}

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1];
}
