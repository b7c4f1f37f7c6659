import type { Discovery, Group } from '@flowsieve/discovery';
import type { Card, Page } from '../page.ts';

const PLOTTED_GROUPS = 12;

export function discoveryPage({ unknown_flows, unknown_bytes, groups }: Discovery, source: string): Page {
  const grouped = groups.reduce((sum, { flows }) => sum + flows, 0);
  const page: Omit<Page, 'cards'> = {
    title: 'Unknown traffic',
    source,
    headlines: [
      { name: 'Unknown flows', value: unknown_flows, unit: 'count' },
      { name: 'Unknown bytes', value: unknown_bytes, unit: 'bytes' },
      { name: 'Groups', value: groups.length, unit: 'count' },
      { name: 'Flows in a group', value: grouped / unknown_flows, unit: 'share' },
    ],
  };
  if (groups.length === 0) return { ...page, warnings: ['No unknown flows look alike.'], cards: [] };
  return { ...page, cards: [groupsCard(groups), ...groups.slice(0, PLOTTED_GROUPS).map(shapeCard)] };
}

function groupsCard(groups: readonly Group[]): Card {
  return {
    title: 'Groups',
    note: "Flows that look alike, and so may be one application. A typical flow's figures are medians.",
    figures: [
      {
        kind: 'table',
        main: { rowName: 'groups', total: groups.length },
        columns: [
          { name: 'Group' },
          { name: 'Flows', unit: 'count' },
          { name: 'Bytes', unit: 'bytes' },
          { name: 'Subscribers', unit: 'count' },
          { name: 'Protocol' },
          { name: 'Typical size', unit: 'bytes' },
          { name: 'Typical duration', unit: 'seconds' },
          { name: 'Upload', unit: 'share' },
          { name: 'Nearest service' },
          { name: 'Server names' },
        ],
        rows: groups.map(({ id, flows, bytes, subscribers, shape, nearest_service, nearest_share, server_names }) => [
          id,
          flows,
          bytes,
          subscribers,
          shape.transport,
          shape.flow_bytes,
          shape.flow_seconds,
          shape.upload_share,
          nearest_service && `${nearest_service}, ${Math.round(100 * nearest_share)}%`,
          server_names.join(' ') || null,
        ]),
      },
    ],
  };
}

function shapeCard({ id, flows, shape: { packet_sizes: sizes } }: Group): Card {
  return {
    title: id,
    note: `The first payloads of the most typical of its ${flows} flows.`,
    isHalf: true,
    figures: [
      {
        kind: 'bars',
        unit: 'bytes',
        categories: sizes.map((_, index) => String(index + 1)),
        series: [
          { name: 'from the client', tone: 0, values: sizes.map((size) => (size > 0 ? size : null)) },
          { name: 'from the server', tone: 1, values: sizes.map((size) => (size < 0 ? -size : null)) },
        ],
      },
    ],
  };
}
